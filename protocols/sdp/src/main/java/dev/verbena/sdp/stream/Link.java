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
import dev.verbena.runtime.Workers;
import dev.verbena.sdp.protocol.Layout;
import dev.verbena.sdp.protocol.Protocol;
import dev.verbena.sdp.protocol.Verbs;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A connection with its memory, as the protocol's verbs. Each has a domain of its own, so that no
 * other peer can read a buffer that it offers.
 */
final class Link implements Verbs, AutoCloseable {
  /** Answers the protocol's requests for blocks. */
  interface Allocator {
    void allocateLater(int block, int size);
  }

  final Layout layout;
  final ByteBuffer memory;
  final Connection connection;
  final CompletionQueue completions;
  private final Domain domain;
  final @Nullable Region[] blocks = new Region[Layout.BLOCKS];
  private volatile @Nullable Allocator allocator;

  /** Makes a connection that is ready to connect or to accept. */
  Link(Device device, Layout layout, ConnectionOptions options) {
    this.layout = Carrier.fit(device, layout);
    domain = device.newDomain();
    try {
      memory = adopt(0, domain.allocate(this.layout.size()));
      // The one more is for an RDMA read.
      connection =
          device.newConnection(
              options
                  .domain(domain)
                  .sendDepth(this.layout.sendDepth() + 1)
                  .receiveDepth(this.layout.mostBuffers()));
      completions = connection.completions();
      Protocol.postReceives(layout, this);
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
  }

  @Override
  public void receive(int buffer, int block, int offset, int length) {
    checkPosted(connection.receive(buffer, region(block), offset, length));
  }

  @Override
  public void send(
      long number, int block, int offset, int length, boolean signalled, boolean batched) {
    Work work = connection.work(number).data(region(block), offset, length);
    work = signalled ? work : work.unsignalled();
    checkPosted((batched ? work.batched() : work).send());
  }

  @Override
  public void submit() {
    connection.submit();
  }

  @Override
  public void allocate(int block, int size) {
    Objects.requireNonNull(allocator).allocateLater(block, size);
  }

  @Override
  public void free(int block) {
    Region region = region(block);
    blocks[block] = null;
    Workers.shared().execute(region::close);
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  void allocateWith(Allocator allocator) {
    this.allocator = allocator;
  }

  /**
   * Returns memory for a block, or null if there is none. It takes the device's lock, so neither an
   * event loop nor the holder of a session's lock may call it.
   */
  @Nullable Region tryAllocate(int size) {
    try {
      return domain.allocate(size);
    } catch (RdmaException e) {
      if (e.reason() == RdmaException.Reason.LIMIT_EXCEEDED) {
        Warnings.onceAMinute(
            Link.class, "An SDP socket goes on with small buffers. " + e.getMessage());
      }
      return null;
    } catch (IllegalStateException _) {
      // The link has closed.
      return null;
    }
  }

  /** Makes a region one of the blocks, and returns its memory. */
  ByteBuffer adopt(int block, Region region) {
    blocks[block] = region;
    return region.memory().asByteBuffer();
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

  private Region region(int block) {
    return Objects.requireNonNull(blocks[block]);
  }

  /** The protocol counts what is in each queue, so one is full only if the device is at fault. */
  private static void checkPosted(boolean posted) {
    if (!posted) {
      throw new IllegalStateException("a queue of the device was full before its depth");
    }
  }
}
