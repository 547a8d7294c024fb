package dev.verbena.agent;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;

/**
 * Sends a pattern both ways in random pieces, with random pauses, from a connection's first byte
 * and so through its move. Prints how many bytes left TCP. Takes a seed and a number of writes.
 */
final class RandomStreams {
  private static final int PERIOD = 65_521;
  private static final int MOST_BYTES = 2 << 20;
  private static final ByteBuffer PATTERN = ByteBuffer.allocateDirect(MOST_BYTES + PERIOD);

  private static volatile long fastBefore;

  private final SocketChannel channel;
  private final SplittableRandom random;
  private boolean moved;

  private RandomStreams(SocketChannel channel, SplittableRandom random) {
    this.channel = channel;
    this.random = random;
  }

  public static void main(String[] arguments) throws Exception {
    SplittableRandom random = new SplittableRandom(Long.parseLong(arguments[0]));
    int writes = Integer.parseInt(arguments[1]);
    for (int i = 0; i < PATTERN.capacity(); i++) {
      PATTERN.put(i, i < PERIOD ? (byte) random.nextInt() : PATTERN.get(i - PERIOD));
    }
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("verbena", ""),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      file.write(PATTERN.duplicate());
      for (int mode = 0; mode < 4; mode++) {
        fastBefore = Pairs.count("FastBytesReceived");
        run(mode % 2 == 0, mode < 2, writes, file, random);
        System.out.println(Pairs.count("FastBytesReceived") - fastBefore);
      }
    }
  }

  private static void run(
      boolean blocking, boolean platform, int writes, FileChannel file, SplittableRandom random)
      throws Exception {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(Pairs.ANY_PORT);
        SocketChannel a = Pairs.connect(listener);
        SocketChannel b = listener.accept()) {
      List<Future<Long>> counts = new ArrayList<>();
      for (SocketChannel channel : List.of(a, b)) {
        channel.configureBlocking(blocking);
        RandomStreams writer = new RandomStreams(channel, random.split());
        counts.add(start(platform, () -> writer.write(writes, file)));
        counts.add(start(platform, new RandomStreams(channel, random.split())::read));
      }
      if (!counts.get(1).get().equals(counts.get(2).get())
          || !counts.get(3).get().equals(counts.get(0).get())) {
        throw new AssertionError("Bytes were lost");
      }
    }
  }

  private static Future<Long> start(boolean platform, Callable<Long> task) {
    FutureTask<Long> future =
        new FutureTask<>(
            () -> {
              try {
                return task.call();
              } catch (Exception | Error e) {
                // Its peer may wait for ever.
                System.out.println(e);
                System.exit(1);
                throw e;
              }
            });
    (platform ? Thread.ofPlatform().daemon() : Thread.ofVirtual()).start(future);
    return future;
  }

  private long write(int writes, FileChannel file) throws IOException, JMException {
    long position = 0;
    try (Selector selector = selector(SelectionKey.OP_WRITE)) {
      boolean blocks = channel.isBlocking() && !Thread.currentThread().isVirtual();
      for (int left = writes; left > 0; left -= hasMoved() ? 1 : 0) {
        pause();
        int at = (int) (position % PERIOD);
        int size = size();
        int kind = random.nextInt(40);
        long count =
            kind == 0
                ? file.transferTo(at, size, channel)
                : kind < 10
                    ? channel.write(pieces(PATTERN.slice(at, size)))
                    : channel.write(PATTERN.slice(at, size));
        if (blocks && kind != 0 && count != size) {
          throw new AssertionError("A blocking write took " + count + " of " + size);
        } else if (count == 0 && !channel.isBlocking()) {
          selector.select(_ -> {});
        }
        position += count;
      }
    }
    channel.shutdownOutput();
    return position;
  }

  private boolean hasMoved() throws JMException {
    if (!moved) {
      // A reader that is behind on TCP must catch up first.
      LockSupport.parkNanos(1_000_000);
      moved = Pairs.count("TcpSockets") == 0 && Pairs.count("FastBytesReceived") > fastBefore;
    }
    return moved;
  }

  private long read() throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(MOST_BYTES);
    try (Selector selector = selector(SelectionKey.OP_READ)) {
      boolean selected = false;
      for (long position = 0; ; ) {
        pause();
        ByteBuffer into = buffer.slice(0, size());
        int available = channel.isBlocking() ? channel.socket().getInputStream().available() : 0;
        int count =
            (int) (random.nextInt(4) == 0 ? channel.read(pieces(into)) : channel.read(into));
        if (count < 0) {
          return position;
        } else if (count == 0 && (selected || channel.isBlocking())) {
          throw new AssertionError("A ready socket had nothing at " + position);
        } else if (count < Math.min(Math.min(available, into.capacity()), 1024)) {
          throw new AssertionError(available + " were available, and a read gave " + count);
        } else if (!buffer
            .slice(0, count)
            .equals(PATTERN.slice((int) (position % PERIOD), count))) {
          throw new AssertionError("Wrong bytes after " + position);
        }
        position += count;
        selected = !channel.isBlocking() && random.nextBoolean() && selector.select(_ -> {}) > 0;
      }
    }
  }

  private Selector selector(int operation) throws IOException {
    Selector selector = Selector.open();
    if (!channel.isBlocking()) {
      channel.register(selector, operation);
    }
    return selector;
  }

  private int size() {
    return 1 + random.nextInt(1 << random.nextInt(random.nextInt(30) == 0 ? 22 : 14));
  }

  private ByteBuffer[] pieces(ByteBuffer whole) {
    int first = random.nextInt(whole.capacity() + 1);
    int second = random.nextInt(first, whole.capacity() + 1);
    return new ByteBuffer[] {
      whole.slice(0, first),
      whole.slice(first, second - first),
      whole.slice(second, whole.capacity() - second)
    };
  }

  /** Long enough, in turn, for the other end to spin, to sleep on the futex and to sleep on TCP. */
  private void pause() {
    int dice = random.nextInt(1000);
    if (dice < 30) {
      LockSupport.parkNanos(dice == 0 ? 12_000_000 : 1L << random.nextInt(10, 20));
    }
  }
}
