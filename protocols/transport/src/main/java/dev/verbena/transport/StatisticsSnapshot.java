package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import org.jspecify.annotations.Nullable;

/** The statistics of one moment. */
record StatisticsSnapshot(
    long sends,
    long bytesSent,
    long receives,
    long bytesReceived,
    long reads,
    long bytesRead,
    long writes,
    long bytesWritten,
    long errors,
    long callbacksThatThrew)
    implements Statistics {

  static Statistics of(@Nullable Connection connection, long errors, long callbacksThatThrew) {
    return new StatisticsSnapshot(
        count(connection, Counter.SENDS),
        count(connection, Counter.BYTES_SENT),
        count(connection, Counter.RECEIVES),
        count(connection, Counter.BYTES_RECEIVED),
        count(connection, Counter.READS),
        count(connection, Counter.BYTES_READ),
        count(connection, Counter.WRITES),
        count(connection, Counter.BYTES_WRITTEN),
        errors,
        callbacksThatThrew);
  }

  private static long count(@Nullable Connection connection, Counter counter) {
    return connection == null ? 0 : connection.count(counter);
  }
}
