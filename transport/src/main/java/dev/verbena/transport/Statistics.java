package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import org.jspecify.annotations.Nullable;

/**
 * What one connection has done. Sends, reads and writes count when they start.
 *
 * @param sends messages sent
 * @param bytesSent their bytes
 * @param receives messages received
 * @param bytesReceived their bytes
 * @param reads reads of the peer's memory
 * @param bytesRead their bytes
 * @param writes writes to the peer's memory
 * @param bytesWritten their bytes
 * @param errors operations that got their error callback, such as receives left at the end
 * @param callbacksThatThrew callbacks that ended in an exception
 */
public record Statistics(
    long sends,
    long bytesSent,
    long receives,
    long bytesReceived,
    long reads,
    long bytesRead,
    long writes,
    long bytesWritten,
    long errors,
    long callbacksThatThrew) {

  static Statistics of(@Nullable Connection connection, long errors, long callbacksThatThrew) {
    return new Statistics(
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
