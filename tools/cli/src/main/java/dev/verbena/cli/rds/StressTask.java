package dev.verbena.cli.rds;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.TestData;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * One socket of {@code rds-stress}. The active end keeps requests in flight, and the passive end
 * answers each. With RDMA a request has a cookie, and the passive end writes there before it
 * answers. An empty message ends the task.
 */
final class StressTask {
  private final Stress stress;
  private final RdsSocket socket;
  private final LongAdder done;
  private final ByteBuffer out;
  private final ByteBuffer in;
  private final Envelope envelope = new Envelope();
  private final Rdma rdma = new Rdma();
  private final List<Mapping> mappings;

  StressTask(Stress stress, RdsSocket socket, boolean active, LongAdder done) {
    this.stress = stress;
    this.socket = socket;
    this.done = done;
    out = ByteBuffer.allocateDirect(active ? stress.request() : stress.answer());
    in = ByteBuffer.allocateDirect(active ? stress.answer() : stress.request());
    MapFlag[] flags = active ? new MapFlag[] {MapFlag.WRITE} : new MapFlag[0];
    mappings =
        Stream.generate(() -> socket.allocate(stress.rdma(), flags))
            .limit(stress.rdma() > 0 ? stress.depth() : 0)
            .toList();
  }

  void ask(InetSocketAddress peer, BooleanSupplier goesOn) throws InterruptedException {
    long sent = 0;
    for (long answered = 0; ; answered++) {
      for (; sent - answered < stress.depth() && (sent == 0 || goesOn.getAsBoolean()); sent++) {
        socket.send(
            compose(sent), peer, mappings.isEmpty() ? null : rdma.cookie(mapping(sent).cookie()));
      }
      if (answered == sent) {
        break;
      }
      NodeChoice.receive(socket, in.clear(), envelope, NodeChoice.PATIENCE);
      check(answered);
      if (stress.verifies()
          && !mappings.isEmpty()
          && !TestData.matches(mapping(answered).memory(), answered)) {
        throw Failures.corrupt("the RDMA data of request " + answered + " is wrong");
      }
    }
    socket.send(ByteBuffer.allocate(0), peer);
    socket.flush(NodeChoice.PATIENCE);
  }

  void answer() throws InterruptedException {
    for (long number = 0; ; number++) {
      NodeChoice.receive(socket, in.clear(), envelope, NodeChoice.PATIENCE);
      if (envelope.length() == 0) {
        return;
      }
      check(number);
      if (stress.verifies() && !mappings.isEmpty()) {
        TestData.fill(mapping(number).memory(), number);
      }
      socket.send(
          compose(number),
          envelope.sender(),
          mappings.isEmpty()
              ? null
              : rdma.write(envelope.cookie(), 0, mapping(number), 0, stress.rdma()));
    }
  }

  private Mapping mapping(long number) {
    return mappings.get((int) (number % mappings.size()));
  }

  private ByteBuffer compose(long number) {
    out.clear().putLong(0, number);
    if (stress.verifies()) {
      TestData.fill(body(out), number);
    }
    return out;
  }

  private void check(long number) {
    if (envelope.length() != in.capacity()
        || in.getLong(0) != number
        || (stress.verifies() && !TestData.matches(body(in), number))) {
      throw Failures.corrupt("message " + number + " is wrong or out of order");
    }
    done.increment();
  }

  private static MemorySegment body(ByteBuffer message) {
    return MemorySegment.ofBuffer(message.clear()).asSlice(Stress.LEAST);
  }
}
