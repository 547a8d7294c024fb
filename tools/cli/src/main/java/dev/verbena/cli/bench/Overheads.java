package dev.verbena.cli.bench;

import com.sun.management.ThreadMXBean;
import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import java.lang.management.ManagementFactory;

/** Counts, over a round, what the tuned path avoids: heap allocation and extra copies. */
final class Overheads {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final Connection connection;

  /** Bytes allocated by all of this process's threads, the device's included. */
  long allocated;

  long staged;

  Overheads(Connection connection) {
    this.connection = connection;
  }

  void start() {
    staged = connection.count(Counter.BYTES_STAGED);
    allocated = THREADS.getTotalThreadAllocatedBytes();
  }

  void stop() {
    allocated = THREADS.getTotalThreadAllocatedBytes() - allocated;
    staged = connection.count(Counter.BYTES_STAGED) - staged;
  }
}
