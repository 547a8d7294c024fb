package dev.verbena.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Device;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Either end of the write latency test. As in perftest, it watches the message's last bytes. */
final class WritePingPong extends LatencyLoop {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final VarHandle BYTE = JAVA_BYTE.varHandle();

  /** Too few to delay a device that needs polling, and enough to hide the poll on the others. */
  private static final int LOOKS_PER_POLL = 128;

  private final MemorySegment mine;
  private final MemorySegment theirs;
  private final boolean wide;
  private final long stampOffset;
  private long seen;

  WritePingPong(Device device, Plan plan, boolean client) {
    super(device, plan, client);
    mine = outgoing.memory();
    theirs = incoming.memory();
    wide = size % Long.BYTES == 0;
    stampOffset = size - (wide ? Long.BYTES : 1);
  }

  @Override
  long bodySize() {
    return stampOffset;
  }

  @Override
  void fire() throws InterruptedException {
    long stamp = link.posted + 1;
    if (wide) {
      mine.set(JAVA_LONG, stampOffset, stamp);
    } else {
      mine.set(JAVA_BYTE, stampOffset, (byte) stamp);
    }
    post(signalDue(), false);
  }

  @Override
  void tidy() {
    link.poll();
  }

  @Override
  void awaitPeer() throws InterruptedException {
    long stamp = ++seen;
    while (!appears(stamp)) {
      // Where software places the data, polling lets this thread do it, with no wake-up.
      link.spin();
    }
  }

  private boolean appears(long stamp) {
    for (int i = 0; i < LOOKS_PER_POLL; i++) {
      if (wide
          ? (long) WORD.getAcquire(theirs, stampOffset) == stamp
          : (byte) BYTE.getAcquire(theirs, stampOffset) == (byte) stamp) {
        return true;
      }
    }
    return false;
  }
}
