package dev.verbena.cli.datagram;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.TestData;
import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Counter;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/** Makes endpoints, keeps receives posted on them, and checks and counts what arrives. */
@SuppressWarnings("NonAtomicVolatileUpdate") // One thread counts, and another shows the count.
final class Incoming {
  /** Sees each message that counts. */
  interface Observer {
    void arrived(Completion received, MemorySegment buffers, long offset);
  }

  private static final int MOST_RECEIVES = 1 << 14;

  private static final class Inbox {
    final Region buffers;
    long wanted;

    Inbox(Region buffers, long wanted) {
      this.buffers = buffers;
      this.wanted = wanted;
    }
  }

  private final Device device;
  private final DatagramOptions options;
  private final CompletionQueue completions;
  private final long size;
  private final long stride;
  private final long each;
  private volatile long received;
  private long foreign;

  /** Prepares for at most so many endpoints, each of which takes so many messages. */
  Incoming(Device device, DatagramOptions options, long size, int endpoints, long each) {
    this.device = device;
    this.size = size;
    this.each = each;
    stride = RouteHeader.BYTES + ((size + 7) & -8);
    int depth =
        Math.clamp(
            each, 1, (int) Math.min(device.limit(Limit.QUEUE_DEPTH), MOST_RECEIVES / endpoints));
    completions = device.newCompletionQueue(depth * endpoints);
    this.options = options.receiveDepth(depth).receiveCompletions(completions);
  }

  DatagramEndpoint open(InetAddress address) {
    DatagramEndpoint endpoint =
        device.newDatagramEndpoint(
            address, options.sendCompletions(device.newCompletionQueue(options.sendDepth())));
    if (size > endpoint.maxMessage()) {
      throw new RdmaException(
          Reason.LIMIT_EXCEEDED,
          "A message of %d bytes is larger than the MTU at %s, which is %d"
              .formatted(size, address.getHostAddress(), endpoint.maxMessage()),
          "Give a smaller -S, or raise the interface's MTU.");
    }
    Inbox inbox = new Inbox(device.domain().allocate(stride * options.receiveDepth()), each);
    endpoint.attach(inbox);
    for (int slot = 0; slot < Math.min(each, options.receiveDepth()); slot++) {
      post(endpoint, inbox, slot * stride);
    }
    return endpoint;
  }

  long received() {
    return received;
  }

  /** Receives until there have been so many in all. Returns false after a silence that long. */
  boolean await(long total, Duration silence, Observer observer) throws InterruptedException {
    Consumer<Completion> handler = completion -> take(completion, observer);
    while (received < total) {
      if (completions.await(silence, handler) == 0) {
        return false;
      }
    }
    return true;
  }

  String totals(long total) {
    String counts = "received %d of %d messages".formatted(received, total);
    if (received == 0) {
      return counts;
    }
    return foreign == 0
        ? counts + ", all verified"
        : counts + "; " + foreign + " held another program's data, which cannot be verified";
  }

  /** Says that messages are missing, and what the device knows of why. */
  RdmaException missing(long total, Duration silence, String remedy) {
    long dropped = device.count(Counter.PACKETS_DROPPED);
    return new RdmaException(
        Reason.TIMED_OUT,
        "Timed out with %d of %d messages, after %d ms of silence"
            .formatted(received, total, silence.toMillis()),
        dropped == 0
            ? remedy
            : dropped
                + " packets came and were dropped: is the sender's -S larger than this end's?");
  }

  private void take(Completion completion, Observer observer) {
    completion.check();
    DatagramEndpoint endpoint = (DatagramEndpoint) completion.queuePair();
    Inbox inbox = (Inbox) Objects.requireNonNull(endpoint.attachment());
    long offset = completion.id();
    MemorySegment buffers = inbox.buffers.memory();
    verify(buffers.asSlice(offset + RouteHeader.BYTES, completion.length() - RouteHeader.BYTES));
    observer.arrived(completion, buffers, offset);
    received = received + 1;
    // No more receives are posted than messages are wanted.
    if (inbox.wanted-- > options.receiveDepth()) {
      post(endpoint, inbox, offset);
    }
  }

  /** librdmacm's tools send uninitialised memory. Ours is known by its first word. */
  private void verify(MemorySegment data) {
    if (TestData.matches(data, Outgoing.SEED)) {
      return;
    } else if (data.byteSize() > Long.BYTES
        && TestData.matches(data.asSlice(0, Long.BYTES), Outgoing.SEED)) {
      throw Failures.corrupt("message " + (received + 1) + " differs from what was sent");
    }
    foreign++;
  }

  private void post(DatagramEndpoint endpoint, Inbox inbox, long offset) {
    if (!endpoint.receive(offset, inbox.buffers, offset, stride)) {
      throw new IllegalStateException("The receive queue is full before its depth");
    }
  }
}
