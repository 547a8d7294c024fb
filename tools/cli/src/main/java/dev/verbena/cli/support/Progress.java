package dev.verbena.cli.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Console;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A line on the terminal that counts a long run's operations, and nothing in a pipe. Its ticks
 * allocate nothing, so they do not show in a benchmark's figures.
 */
public final class Progress implements AutoCloseable {
  private static final long TICK_MS = 500;
  private static final int DIGITS = 14;
  private static final byte[] ERASE = "\r\033[K".getBytes(US_ASCII);

  private final @Nullable Thread ticker;

  /** Starts to show the label and the count. The count is read from another thread. */
  public Progress(String label, LongSupplier count) {
    if (!isTerminal()) {
      ticker = null;
    } else {
      byte[] line = ("\r" + label + " ".repeat(DIGITS)).getBytes(US_ASCII);
      ticker = Thread.ofPlatform().daemon().name("progress").start(() -> tick(line, count));
    }
  }

  /** Returns whether a person is watching the output. */
  public static boolean isTerminal() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }

  @Override
  public void close() {
    if (ticker != null) {
      ticker.interrupt();
      try {
        ticker.join();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void tick(byte[] line, LongSupplier count) {
    Object pause = new Object();
    synchronized (pause) {
      try {
        while (true) {
          // Thread.sleep would allocate an event for the flight recorder.
          pause.wait(TICK_MS);
          long rest = count.getAsLong();
          for (int i = 1; i < DIGITS; i++, rest /= 10) {
            line[line.length - i] = (byte) (rest > 0 || i == 1 ? '0' + rest % 10 : ' ');
          }
          System.err.write(line, 0, line.length);
        }
      } catch (InterruptedException _) {
        System.err.write(ERASE, 0, ERASE.length);
      }
    }
  }
}
