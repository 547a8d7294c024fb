package dev.verbena.roce.rc;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;

/** Connections that move data over one path in virtual time, with timers as coarse as epoll's. */
final class Flows implements AutoCloseable {
  static final long MS = 1_000_000;
  static final int MTU = 1024;

  private static final int DEPTH = 16;

  /** How often an end looks for packets, at most. */
  private static final long TICK_NS = 20_000;

  final Bottleneck forth;
  final Bottleneck back;
  final List<Flow> flows = new ArrayList<>();

  /** The size of the sockets of the flows that are added from now on. */
  int socketBytes = 8 << 20;

  private final ManualDevice device = new ManualDevice();
  private final Semaphore reorderBytes = new Semaphore(1 << 27);
  private final RandomGenerator random;
  private long nowNs;

  private final class End {
    final ManualConnection connection;
    final RcTransport link;
    boolean heard;
    long alarmNs;

    End(Flow flow, boolean near, ConnectionOptions options, boolean selective) {
      connection = device.open(options.sendDepth(DEPTH));
      link =
          new RcTransport(
              connection,
              new RcParameters(
                  2, 0xff_f000, 0xff_f000, MTU, DEPTH, socketBytes, selective, selective),
              (near ? forth : back)
                  .to(
                      packet -> {
                        End peer = near ? flow.far : flow.near;
                        peer.heard = true;
                        peer.connection.step(() -> peer.link.receive(packet, nowNs));
                      }),
              reorderBytes,
              null,
              nowNs);
    }

    void turn() {
      if (heard || nowNs >= alarmNs) {
        heard = false;
        connection.step(() -> link.progress(nowNs));
        long sleepNs = Math.ceilDiv(Math.max(0, link.dueNs() - nowNs), MS) * MS;
        alarmNs = link.hasWork() ? nowNs : nowNs + sleepNs;
      }
    }
  }

  /** A connection that keeps its queue full of one kind of request. */
  final class Flow {
    /** How many more requests to post. */
    long left = Long.MAX_VALUE;

    /** How much has been completed. */
    long bytes;

    private final End near;
    private final End far;
    private final Region local;
    private final Region remote;
    private final Operation operation;
    private int posted;

    Flow(Operation operation, int size, ConnectionOptions options, boolean selective) {
      this.operation = operation;
      near = new End(this, true, options, selective);
      far = new End(this, false, options, selective);
      local = device.domain().allocate(size);
      remote = device.domain().allocate(size, Access.REMOTE_READ, Access.REMOTE_WRITE);
      byte[] data = new byte[size];
      random.nextBytes(data);
      (operation == Operation.READ ? remote : local).memory().copyFrom(MemorySegment.ofArray(data));
    }

    boolean hasRightBytes() {
      return local.memory().mismatch(remote.memory()) < 0;
    }

    private void turn() {
      posted -=
          near.connection.sends().hasCompletions()
              ? near.connection.completions().poll(Completion::check)
              : 0;
      for (; posted < DEPTH && left > 0; posted++, left--) {
        var work = near.connection.work(0).data(local, 0, local.size());
        if (!(operation == Operation.READ
            ? work.read(remote.remote(), 0)
            : work.write(remote.remote(), 0))) {
          throw new AssertionError("The send queue is full");
        }
        near.heard = true;
      }
      near.turn();
      far.turn();
      bytes = near.connection.sends().finished() * local.size();
    }
  }

  Flows(Bottleneck.Shape shape, RandomGenerator random) {
    this.random = random;
    forth = new Bottleneck(shape, random, () -> nowNs);
    back = new Bottleneck(shape, random, () -> nowNs);
  }

  Flow add(Operation operation, int size, ConnectionOptions options, boolean selective) {
    flows.add(new Flow(operation, size, options, selective));
    return flows.getLast();
  }

  /** Lets time pass, and returns each flow's goodput in it, in bytes a nanosecond. */
  double[] run(long durationNs) {
    long[] before = flows.stream().mapToLong(flow -> flow.bytes).toArray();
    for (long endNs = nowNs + durationNs; nowNs < endNs; ) {
      forth.deliver();
      back.deliver();
      long nextNs = endNs;
      int first = random.nextInt(flows.size());
      for (int i = 0; i < flows.size(); i++) {
        Flow flow = flows.get((first + i) % flows.size());
        flow.turn();
        nextNs = Math.min(nextNs, Math.min(flow.near.alarmNs, flow.far.alarmNs));
      }
      nowNs = Math.max(nowNs + TICK_NS, Math.min(nextNs, Math.min(forth.dueNs(), back.dueNs())));
    }
    double[] rates = new double[before.length];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = (double) (flows.get(i).bytes - before[i]) / durationNs;
    }
    return rates;
  }

  /** Lets time pass with no end running. */
  void pause(long durationNs) {
    nowNs += durationNs;
  }

  @Override
  public void close() {
    device.close();
  }
}
