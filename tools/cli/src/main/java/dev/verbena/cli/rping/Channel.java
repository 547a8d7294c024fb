package dev.verbena.cli.rping;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Status;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One end's connection, and rping's only message: 16 big-endian bytes of address, key and size. The
 * client names its buffers with it; the server's answers have the same length and no meaning.
 */
final class Channel implements Consumer<Completion>, AutoCloseable {
  private static final int MESSAGE_BYTES = 16;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** One more than a peer can use, so one is posted even while the other is being read. */
  private static final int RECEIVES = 2;

  private final Domain domain;
  private final Connection connection;
  private final Region outgoing;
  private final Region incoming;
  private long posted;
  private long finished;
  private long received;
  private long taken;
  private boolean flushed;

  /** Makes the connection, in a domain of its own, and posts its receives. */
  Channel(Device device, ConnectionOptions options) {
    domain = device.newDomain();
    try {
      connection =
          device.newConnection(
              options.domain(domain).sendDepth(16).receiveDepth(RECEIVES).readsInFlight(1));
      outgoing = domain.allocate(MESSAGE_BYTES);
      incoming = domain.allocate(MESSAGE_BYTES);
      for (int i = 0; i < RECEIVES; i++) {
        require(connection.receive(0, incoming));
      }
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
  }

  Connection connection() {
    return connection;
  }

  /** Sends a message, without waiting. The last must have been answered. */
  void send(RemoteRegion buffer) {
    outgoing
        .memory()
        .asByteBuffer()
        .putLong(buffer.address())
        .putInt(buffer.key())
        .putInt((int) buffer.size());
    require(connection.work(++posted).data(outgoing).send());
  }

  /** Waits for a message, and returns nothing if the connection ends first. */
  Optional<RemoteRegion> receive() throws InterruptedException {
    while (received == taken) {
      if (!await()) {
        return Optional.empty();
      }
    }
    taken++;
    ByteBuffer message = incoming.memory().asByteBuffer();
    RemoteRegion buffer =
        new RemoteRegion(
            message.getLong(), message.getInt(), Integer.toUnsignedLong(message.getInt()));
    require(connection.receive(0, incoming));
    return Optional.of(buffer);
  }

  /** Fills the start of a region from the peer's buffer; false if the connection ends first. */
  boolean read(Region into, RemoteRegion from) throws InterruptedException {
    require(connection.work(++posted).data(into, 0, from.size()).read(from, 0));
    return drain();
  }

  /** Writes the start of a region to the peer's buffer; false if the connection ends first. */
  boolean write(Region from, long length, RemoteRegion to) throws InterruptedException {
    require(connection.work(++posted).data(from, 0, length).write(to, 0));
    return drain();
  }

  /** Says that the peer does not keep to the protocol. */
  RdmaException stranger(String what) {
    return new RdmaException(
        RdmaException.Reason.PROTOCOL_ERROR,
        "The peer at " + Addresses.text(connection.remoteAddress()) + " " + what,
        "Check that it is rping.");
  }

  @Override
  public void accept(Completion completion) {
    if (completion.status() == Status.FLUSHED) {
      flushed = true;
      return;
    }
    completion.check();
    if (completion.operation() != Operation.RECEIVE) {
      finished = completion.id();
    } else if (completion.length() == MESSAGE_BYTES) {
      received++;
    } else {
      throw stranger("sent a message of " + completion.length() + " bytes");
    }
  }

  @Override
  public void close() {
    domain.close();
  }

  private boolean drain() throws InterruptedException {
    while (finished < posted) {
      if (!await()) {
        return false;
      }
    }
    return true;
  }

  private boolean await() throws InterruptedException {
    if (flushed) {
      // The flush can be polled before the connection knows why it ended.
      connection.awaitDisconnect(PATIENCE);
      return false;
    } else if (connection.completions().await(PATIENCE, this) == 0) {
      throw Failures.silent(connection, PATIENCE);
    }
    return true;
  }

  private void require(boolean taken) {
    if (!taken) {
      throw stranger("does not wait for its turn");
    }
  }
}
