package dev.verbena.cli.sdp;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Streams known bytes from a client's connections to a server, which checks them. */
@Command(
    name = "sdptest",
    sortOptions = false,
    description = "Measure stream throughput.",
    customSynopsis = {
      "verbena sdptest [OPTIONS] SIZE PORT                        (the server)",
      "       verbena sdptest [OPTIONS] SIZE HOST PORT THREADS DELAY_US  (the client)"
    })
public final class SdptestCommand implements Callable<Integer> {
  /** The data repeats after a prime number of bytes, so that a lost packet shifts it. */
  private static final int PERIOD = 65_521;

  private static final int MOST_THREADS = 1024;
  private static final int MOST_QUIET_SECONDS = 30;
  private static final Duration SECOND = Duration.ofSeconds(1);

  @Parameters(hidden = true)
  List<String> words = new ArrayList<>();

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long to run. By default a client takes 10, and a server until Ctrl-C.")
  @Nullable Double seconds;

  @Mixin Sockets sockets = new Sockets();

  private final Meter meter = new Meter();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();
  private final AtomicBoolean corrupt = new AtomicBoolean();
  private volatile boolean stopping;
  private byte[] pattern = {};
  private int size;

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    UsageException.require(
        words.size() == 2 || words.size() == 5,
        "Give SIZE PORT, or SIZE HOST PORT THREADS DELAY_US");
    UsageException.require(seconds == null || seconds > 0, "--seconds must be positive");
    try {
      size = Math.clamp(new Sizes().convert(words.getFirst()), -1, Integer.MAX_VALUE);
    } catch (CommandLine.TypeConversionException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
    UsageException.require(size > 0 && size <= 64 << 20, "SIZE must be from 1 byte to 64 MiB");
    pattern = new byte[PERIOD + size];
    for (int i = 0; i < pattern.length; i++) {
      pattern[i] = (byte) ((i % PERIOD * 0x9e37_79b1) >>> 23);
    }
    if (words.size() == 2) {
      serve(new InetSocketAddress(number(1, "PORT", 0, Addresses.MAX_PORT)));
    } else {
      int port = number(2, "PORT", 1, Addresses.MAX_PORT);
      int threads = number(3, "THREADS", 1, MOST_THREADS);
      int delayUs = number(4, "DELAY_US", 0, 10_000_000);
      drive(Addresses.resolve(words.get(1), port), threads, 1000L * delayUs);
    }
    return 0;
  }

  private void serve(InetSocketAddress address) throws IOException, ExecutionException {
    run(
        sockets.serve(address, this::drain),
        Objects.requireNonNullElse(seconds, Double.POSITIVE_INFINITY));
    if (open.get() > 0) {
      meter.mark();
    }
    meter.printTotals("received", connections.get());
    if (corrupt.get()) {
      throw Failures.corrupt("a client's bytes were not sdptest's");
    }
  }

  /** Answers the end of the stream with the count of good bytes. */
  private void drain(Socket client) throws IOException {
    InputStream in = client.getInputStream();
    byte[] packet = new byte[size];
    long total = 0;
    connections.incrementAndGet();
    open.incrementAndGet();
    meter.mark();
    try {
      for (int length; (length = in.read(packet)) >= 0; total += length) {
        int at = (int) (total % PERIOD);
        if (!Arrays.equals(packet, 0, length, pattern, at, at + length)) {
          corrupt.set(true);
          throw new IOException("its data is wrong after byte " + total);
        }
        meter.add(length);
      }
    } finally {
      meter.mark();
      open.decrementAndGet();
    }
    new DataOutputStream(client.getOutputStream()).writeLong(total);
  }

  private void drive(InetSocketAddress address, int threads, long delayNs)
      throws IOException, InterruptedException, ExecutionException {
    List<Socket> connected = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      connected.add(sockets.connect(address));
    }
    meter.tick();
    meter.mark();
    CompletableFuture<?> all =
        CompletableFuture.allOf(
            connected.stream()
                .map(socket -> Background.start(() -> pour(socket, delayNs)))
                .toArray(CompletableFuture<?>[]::new));
    run(all, Objects.requireNonNullElse(seconds, 10.0));
    stopping = true;
    if (!Background.ends(all, Duration.ofSeconds(MOST_QUIET_SECONDS))) {
      throw new IOException(
          "The server has stopped taking data.\nCheck that it is sdptest's, and that it is running.");
    }
    meter.mark();
    meter.printTotals("sent and verified", threads);
  }

  private void pour(Socket socket, long delayNs) throws IOException {
    try (socket) {
      OutputStream out = socket.getOutputStream();
      long total = 0;
      for (; total == 0 || !stopping; total += size) {
        out.write(pattern, (int) (total % PERIOD), size);
        meter.add(size);
        if (delayNs > 0) {
          LockSupport.parkNanos(delayNs);
        }
      }
      socket.shutdownOutput();
      byte[] answer = socket.getInputStream().readNBytes(Long.BYTES);
      if (answer.length < Long.BYTES || ByteBuffer.wrap(answer).getLong() != total) {
        throw Failures.corrupt("the server did not confirm all " + total + " bytes");
      }
    }
  }

  /** Prints the rate each second, until the work or the time ends, or Ctrl-C. */
  private void run(Future<?> work, double length) throws ExecutionException {
    try {
      for (double left = length;
          left > 0
              && !Background.ends(work, left < 1 ? Duration.ofNanos((long) (left * 1e9)) : SECOND);
          left--) {
        meter.tick();
      }
    } catch (InterruptedException _) {
      // Ctrl-C ends the run with the totals so far.
    }
  }

  private int number(int index, String name, int least, int most) {
    String word = words.get(index);
    int value = word.matches("\\d{1,9}") ? Integer.parseInt(word) : -1;
    UsageException.require(
        value >= least && value <= most,
        "%s must be from %d to %d, not '%s'".formatted(name, least, most, word));
    return value;
  }
}
