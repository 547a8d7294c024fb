package dev.verbena.cli.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The connection on which the two ends agree on tests. They take turns, the client first, as iWARP
 * requires. A message is its kind and some big-endian fields; passing one allocates nothing.
 */
final class Control implements AutoCloseable {
  /** What a connection is for. The order is part of the protocol. */
  enum Purpose {
    CONTROL,
    TEST
  }

  /** The kinds of message. The order is part of the protocol. */
  enum Kind {
    /** From the client: a plan and its region. Answered by {@link #OPENED}. */
    OPEN,
    /** The server's region. It now accepts the test's connection. */
    OPENED,
    /** From the client: a number of operations. Answered by {@link #READY}. */
    ROUND,
    READY,
    /** From the client: its part of the round is over. Answered by {@link #REPORT}. */
    STOP,
    /** Whether the server's data was right, and the bytes it allocated and staged. */
    REPORT,
    /** From the client: there are no more tests. The server disconnects. */
    GOODBYE,
    /** In place of any answer: why the server gives up, in UTF-8. */
    FAILED
  }

  private static final Kind[] KINDS = Kind.values();
  private static final byte[] MAGIC = "verbena-bench/1".getBytes(US_ASCII);
  private static final int MESSAGE_BYTES = 512;
  private static final int RECEIVES = 2;

  private final Link link;
  private final Region outgoing;
  private final Region incoming;
  private final ByteBuffer out;
  private final ByteBuffer in;
  private long taken;

  /** Makes the connection and posts its receives, but does not connect it. */
  Control(Device device) {
    outgoing = device.domain().allocate(MESSAGE_BYTES);
    incoming = device.domain().allocate(MESSAGE_BYTES);
    out = outgoing.memory().asByteBuffer();
    in = incoming.memory().asByteBuffer();
    link =
        new Link(
            device.newConnection(
                ConnectionOptions.defaults().privateData(greeting(Purpose.CONTROL))));
    for (int i = 0; i < RECEIVES; i++) {
      link.receive(incoming, MESSAGE_BYTES);
    }
  }

  /** Returns the private data that both ends of a connection give. */
  static byte[] greeting(Purpose purpose) {
    return ByteBuffer.allocate(MAGIC.length + 1).put(MAGIC).put((byte) purpose.ordinal()).array();
  }

  /** Returns whether private data, which a card may have padded, is the greeting. */
  static boolean greets(byte[] privateData, Purpose purpose) {
    byte[] greeting = greeting(purpose);
    return privateData.length >= greeting.length
        && Arrays.equals(privateData, 0, greeting.length, greeting, 0, greeting.length);
  }

  Connection connection() {
    return link.connection;
  }

  /** Starts a message. Put its fields into the buffer, then {@link #send} it. */
  ByteBuffer compose(Kind kind) {
    return out.clear().put((byte) kind.ordinal());
  }

  void send() throws InterruptedException {
    if (!link.next().data(outgoing, 0, MESSAGE_BYTES).send()) {
      throw new IllegalStateException("The device refused a send that its queue had room for");
    }
    link.posted++;
    while (link.finished < link.posted && link.received == taken) {
      await(false);
    }
  }

  void send(Kind kind) throws InterruptedException {
    compose(kind);
    send();
  }

  void sendFailure(String text) throws InterruptedException {
    byte[] bytes = text.getBytes(UTF_8);
    int length = Math.min(bytes.length, MESSAGE_BYTES - 1 - Short.BYTES);
    compose(Kind.FAILED).putShort((short) length).put(bytes, 0, length);
    send();
  }

  /**
   * Waits for a message, whose {@link #fields} can be read until the next is sent.
   *
   * @param patient whether to wait for as long as the connection lasts
   */
  Kind receive(boolean patient) throws InterruptedException {
    while (link.received == taken) {
      await(patient);
    }
    taken++;
    link.receive(incoming, MESSAGE_BYTES);
    int kind = in.clear().get();
    if (kind < 0 || kind >= KINDS.length) {
      throw stranger();
    } else if (KINDS[kind] == Kind.FAILED) {
      throw serverFailure();
    }
    return KINDS[kind];
  }

  /** Waits for one kind of message, and returns its fields. */
  ByteBuffer expect(Kind kind, boolean patient) throws InterruptedException {
    if (receive(patient) != kind) {
      throw stranger();
    }
    return in;
  }

  ByteBuffer fields() {
    return in;
  }

  /** Says that the peer does not keep to this protocol. */
  RdmaException stranger() {
    return new RdmaException(
        Reason.PROTOCOL_ERROR,
        "The peer at "
            + Addresses.text(link.connection.remoteAddress())
            + " is not this version of 'verbena bench'",
        "Run 'verbena bench --listen' at one end and --connect at the other, from one release.");
  }

  @Override
  public void close() {
    link.close();
    outgoing.close();
    incoming.close();
  }

  private void await(boolean patient) throws InterruptedException {
    if (!link.await() && !patient) {
      throw Failures.silent(link.connection, Link.PATIENCE);
    }
  }

  private RdmaException serverFailure() {
    byte[] text = new byte[Math.clamp(in.getShort(), 0, in.remaining())];
    in.get(text);
    return new RdmaException(
        Reason.REJECTED,
        "The server gave up: " + new String(text, UTF_8).replaceAll("\\p{Cc}", " "),
        "It printed the remedy at its own end.");
  }
}
