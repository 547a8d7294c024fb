package dev.verbena.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.cli.support.TestData;
import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.lang.foreign.MemorySegment;

/**
 * One end of one test: its connection, its memory and its timed loop. A test is a series of rounds,
 * the last of which counts; the earlier ones run the same code until it is compiled.
 *
 * <p>Each loop calls a small method many times, since that compiles better than one long loop.
 */
abstract class TimedLoop implements AutoCloseable {
  private static final int LEAST_DEPTH = 256;

  final Plan plan;
  final Link link;
  final long size;

  // Regions start on pages of their own, so the two directions never share a cache line.
  final Region outgoing;
  final Region incoming;

  long remoteAddress;
  int remoteKey;

  private final boolean client;
  private final boolean givesData;
  private final boolean takesData;
  private final boolean inline;
  private final MemorySegment outgoingMemory;
  private final Domain domain;
  private long rounds;
  private long operations;

  TimedLoop(Device device, Plan plan, boolean client) {
    this.plan = plan;
    this.client = client;
    size = plan.size();
    checkSize(device, size);
    givesData = plan.pingPong() || client == plan.verb().pushes();
    takesData = plan.pingPong() || !givesData;
    domain = device.newDomain();
    try {
      outgoing =
          allocate(
              givesData, plan.verb() == Verb.ATOMIC ? Access.REMOTE_ATOMIC : Access.REMOTE_READ);
      incoming = allocate(takesData, Access.REMOTE_READ, Access.REMOTE_WRITE);
      link = new Link(device.newConnection(options(device)));
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
    outgoingMemory = outgoing.memory();
    inline = plan.verb().pushes() && size <= link.connection.options().maxInline();
  }

  /** Makes one end of a test, with its receives posted and not yet connected. */
  static TimedLoop open(Device device, Plan plan, boolean client) {
    if (plan.pingPong()) {
      return plan.verb() == Verb.SEND
          ? new SendPingPong(device, plan, client)
          : new WritePingPong(device, plan, client);
    } else if (client) {
      return plan.latency() ? new OneAtATime(device, plan) : new StreamSource(device, plan);
    }
    return plan.verb() == Verb.SEND ? new StreamSink(device, plan) : new Target(device, plan);
  }

  /** Does this end's part in some operations, and returns the nanoseconds that they took. */
  abstract long run(long count) throws InterruptedException;

  /** Returns the memory that the peer's requests name. */
  final RemoteRegion exposed() {
    return (plan.verb().pushes() ? incoming : outgoing).remote();
  }

  final void aimAt(RemoteRegion peer) {
    remoteAddress = peer.address();
    remoteKey = peer.key();
  }

  /** Gives the next round data of its own, so that no earlier round can pass for it. */
  void prepare(long count) {
    rounds++;
    operations += count;
    if (plan.verb() != Verb.ATOMIC) {
      if (givesData) {
        TestData.fill(body(outgoing), rounds);
      }
      if (takesData) {
        body(incoming).fill((byte) 0);
      }
    }
  }

  /** Returns whether this end got what the round should have brought it. */
  final boolean verify() {
    if (plan.verb() == Verb.ATOMIC) {
      // Each addition found the number of those before it.
      return client
          ? incoming.memory().get(JAVA_LONG, 0) == operations - 1
          : outgoingMemory.get(JAVA_LONG, 0) == operations;
    }
    boolean counted =
        plan.verb() != Verb.SEND
            || (link.received == operations && link.receivedBytes == operations * size);
    return !takesData || (counted && TestData.matches(body(incoming), rounds));
  }

  /** Returns how many bytes of a message are test data. */
  long bodySize() {
    return size;
  }

  /** Posts the test's operation, waiting for room if need be. */
  final void post(boolean signalled, boolean batched) throws InterruptedException {
    while (!tryPost(signalled, batched)) {
      link.spin();
    }
    link.posted++;
  }

  /** Sends the message many times in one burst, of which only the last completes. */
  final void postBurst(int count) throws InterruptedException {
    for (int left = count; left > 0; ) {
      int posted = withMessage(link.next()).sendBurst(left, 0);
      link.posted += posted;
      left -= posted;
      if (left > 0) {
        link.spin();
      }
    }
  }

  @Override
  public final void close() {
    domain.close();
  }

  private boolean tryPost(boolean signalled, boolean batched) {
    Work work = link.next();
    if (!signalled) {
      work.unsignalled();
    }
    if (batched) {
      work.batched();
    }
    Verb verb = plan.verb();
    if (verb == Verb.SEND) {
      return withMessage(work).send();
    } else if (verb == Verb.WRITE) {
      return withMessage(work).write(remoteAddress, remoteKey);
    } else if (verb == Verb.READ) {
      return work.data(incoming, 0, size).read(remoteAddress, remoteKey);
    }
    return work.data(incoming, 0, size).fetchAndAdd(remoteAddress, remoteKey, 1);
  }

  private Work withMessage(Work work) {
    return inline ? work.inline(outgoingMemory, 0, size) : work.data(outgoing, 0, size);
  }

  private MemorySegment body(Region region) {
    return region.memory().asSlice(0, bodySize());
  }

  /** The region of a direction that has no test data still carries credits and the last read. */
  private Region allocate(boolean forTestData, Access... access) {
    return domain.allocate(forTestData ? Math.max(size, Long.BYTES) : Long.BYTES, access);
  }

  private ConnectionOptions options(Device device) {
    boolean takesStream = !client && plan.verb() == Verb.SEND && !plan.latency();
    return ConnectionOptions.defaults()
        .domain(domain)
        .privateData(Control.greeting(Control.Purpose.TEST))
        .timeout(Link.PATIENCE)
        .sendDepth(client ? Math.max(plan.depth(), LEAST_DEPTH) : LEAST_DEPTH)
        .receiveDepth(takesStream ? Plan.CREDITS * plan.receivesPerCredit() : LEAST_DEPTH)
        .readsInFlight(Math.clamp(device.limit(Limit.READS_IN_FLIGHT), 1, plan.depth()));
  }

  private static void checkSize(Device device, long size) {
    long most = device.limit(Limit.MESSAGE_SIZE);
    if (size > most) {
      throw new RdmaException(
          RdmaException.Reason.LIMIT_EXCEEDED,
          "The %s device carries at most %d bytes in one operation".formatted(device.name(), most),
          "Give a smaller --size.");
    }
  }
}
