package dev.verbena.sdp.stream;

import dev.verbena.core.Access;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.Work;
import dev.verbena.sdp.protocol.Layout;
import dev.verbena.sdp.protocol.Protocol;
import dev.verbena.sdp.protocol.Verbs;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connection with its memory, as the protocol's verbs. Each has a domain of its own, so that no
 * other peer can read a buffer that it offers.
 */
final class Link implements Verbs, AutoCloseable {
  final Layout layout;
  final ByteBuffer memory;
  final Connection connection;
  final CompletionQueue completions;
  private final Domain domain;
  private final Region region;

  /** Makes a connection that is ready to connect or to accept. */
  Link(Device device, Layout layout, ConnectionOptions options) {
    this.layout = layout;
    domain = device.newDomain();
    try {
      region = domain.allocate(layout.size());
      memory = region.memory().asByteBuffer();
      // The one more is for an RDMA read.
      connection =
          device.newConnection(
              options.domain(domain).sendDepth(Layout.DEPTH + 1).receiveDepth(Layout.BUFFERS));
      completions = connection.completions();
      Protocol.postReceives(layout, this);
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
  }

  @Override
  public void receive(int buffer, int offset, int length) {
    checkPosted(connection.receive(buffer, region, offset, length));
  }

  @Override
  public void send(long number, int offset, int length, boolean signalled, boolean batched) {
    Work work = connection.work(number).data(region, offset, length);
    work = signalled ? work : work.unsignalled();
    checkPosted((batched ? work.batched() : work).send());
  }

  @Override
  public void submit() {
    connection.submit();
  }

  void read(Region target, int length, long address, int key) {
    checkPosted(connection.work(0).data(target, 0, length).read(address, key));
  }

  /** Registers what remains of a buffer. Returns null if the device cannot take this memory. */
  @Nullable Region register(ByteBuffer buffer, Access... access) {
    try {
      return domain.register(buffer, access);
    } catch (RdmaException | IllegalArgumentException _) {
      return null;
    }
  }

  @Override
  public void close() {
    domain.close();
  }

  /** The protocol counts what is in each queue, so one is full only if the device is at fault. */
  private static void checkPosted(boolean posted) {
    if (!posted) {
      throw new IllegalStateException("a queue of the device was full before its depth");
    }
  }
}
