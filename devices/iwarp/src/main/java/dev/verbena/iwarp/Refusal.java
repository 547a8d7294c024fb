package dev.verbena.iwarp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.support.SocketFailures;
import dev.verbena.iwarp.engine.MpaFrame;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Why a listener turned a client away before its program saw it. It travels as the private data of
 * an MPA rejection, so that a verbena client can name the cause.
 */
enum Refusal {
  NO_DESCRIPTORS,
  NEEDS_TLS,
  HAS_NO_TLS,

  /** Closing in silence would look like a peer that lacks revision 2, and bring a second try. */
  NOT_TAKEN;

  /** Returns the refusal that a rejection states, or null if it is the program's own. */
  static @Nullable Refusal of(MpaFrame rejection) {
    for (Refusal each : values()) {
      if (Arrays.equals(each.text(), rejection.privateData())) {
        return each;
      }
    }
    return null;
  }

  ByteBuffer toBytes() {
    return MpaFrame.refusal(text()).toBytes();
  }

  RdmaException failure(InetSocketAddress listener) {
    String where = "The listener at " + Failures.text(listener);
    return switch (this) {
      case NO_DESCRIPTORS -> SocketFailures.peerAtDescriptorLimit(listener);
      case NOT_TAKEN -> Failures.refused(listener);
      case NEEDS_TLS ->
          new RdmaException(
              Reason.PERMISSION_DENIED,
              where + " takes only TLS",
              "Open this device with DeviceOptions.tls, or give the command --tls-ca.");
      case HAS_NO_TLS ->
          new RdmaException(
              Reason.PERMISSION_DENIED,
              where + " has no TLS",
              "Open its device with DeviceOptions.tls, or give its command --tls-cert.");
    };
  }

  byte[] text() {
    return "verbena: ".concat(name()).getBytes(US_ASCII);
  }
}
