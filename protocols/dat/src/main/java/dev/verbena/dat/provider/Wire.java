package dev.verbena.dat.provider;

import dev.verbena.dat.ApiVersion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What uDAPL's {@code cma} provider adds to the connection manager's protocol. */
final class Wire {
  /** A program's rejection starts with the API's and the provider's versions, a byte a number. */
  static final int REJECTION_HEADER = 4;

  private static final int MAX_PORT = 0xffff;
  private static final int FOLDED_PORTS = 32001;
  private static final boolean SWAPS = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

  private Wire() {}

  /** A qualifier is an unsigned 64-bit number. One that is no port folds into the high ports. */
  static int port(long qualifier) {
    return Long.compareUnsigned(qualifier, MAX_PORT) <= 0
        ? (int) qualifier
        : (int) Long.remainderUnsigned(qualifier, FOLDED_PORTS) + MAX_PORT - FOLDED_PORTS;
  }

  static byte[] rejection(ApiVersion version, byte[] privateData) {
    return ByteBuffer.allocate(REJECTION_HEADER + privateData.length)
        .putInt(version.major() << 24 | version.minor() << 16)
        .put(privateData)
        .array();
  }

  /** Returns the program's bytes, or null if the rejection was not a DAT program's. */
  static byte @Nullable [] rejectedWith(byte[] rejection) {
    return rejection.length < REJECTION_HEADER || rejection[0] == 0
        ? null
        : Arrays.copyOfRange(rejection, REJECTION_HEADER, rejection.length);
  }

  /** Converts either way: uDAPL sends immediate data in host order, and the verbs big-endian. */
  static int immediate(int value) {
    return SWAPS ? Integer.reverseBytes(value) : value;
  }
}
