package dev.verbena.agent;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.agent.Pairs.Pair;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.CompletionHandler;
import java.nio.channels.FileChannel;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Prints what sockets do in their corners, to be compared with and without the agent. */
final class Contracts {
  private interface Case {
    Object run(Socket a, Socket b) throws Exception;
  }

  private static final Map<String, Case> FOR_ALL = new TreeMap<>();
  private static final Map<String, Case> FOR_CHANNELS = new TreeMap<>();

  private Contracts() {}

  public static void main(String[] arguments) throws Exception {
    defineForAll();
    for (boolean virtual : List.of(false, true)) {
      defineWaits(virtual ? "virtual" : "platform", virtual);
    }
    defineForChannels();
    for (Map.Entry<String, Case> each : FOR_ALL.entrySet()) {
      run("socket " + each.getKey(), Pairs.sockets(), each.getValue());
    }
    FOR_CHANNELS.putAll(FOR_ALL);
    for (Map.Entry<String, Case> each : FOR_CHANNELS.entrySet()) {
      run("channel " + each.getKey(), Pairs.channels(), each.getValue());
    }
    System.out.println("asynchronous: " + outcome(Contracts::asynchronous));
  }

  private static void run(String name, Pair pair, Case body) throws IOException {
    try (pair) {
      System.out.println(name + ": " + outcome(() -> body.run(pair.a(), pair.b())));
    }
  }

  private static void defineForAll() {
    FOR_ALL.put(
        "data and then the end",
        (a, b) -> {
          write(a, "last words");
          a.close();
          return List.of(rest(b), b.getInputStream().read());
        });
    FOR_ALL.put(
        "half-close",
        (a, b) -> {
          write(a, "question");
          a.shutdownOutput();
          String question = rest(b);
          write(b, "answer");
          b.shutdownOutput();
          return List.of(question, rest(a), outcome(() -> write(a, "more")));
        });
    FOR_ALL.put(
        "close with bytes unread",
        (a, b) -> {
          write(a, "unread");
          write(b, "first");
          b.close();
          return List.of(read(a, 5), outcome(() -> read(a, 1)));
        });
    FOR_ALL.put(
        "linger 0",
        (a, b) -> {
          b.setSoLinger(true, 0);
          b.close();
          return outcome(() -> read(a, 1));
        });
    FOR_ALL.put(
        "writes to a closed peer",
        (a, b) -> {
          b.close();
          return List.of(outcome(() -> write(a, "one")), outcome(() -> write(a, "two")));
        });
    FOR_ALL.put(
        "timeout",
        (a, b) -> {
          a.setSoTimeout(30);
          long startNs = System.nanoTime();
          Object first = outcome(() -> read(a, 1));
          boolean waited = System.nanoTime() - startNs >= 30_000_000;
          write(b, "late");
          a.setSoTimeout(0);
          return List.of(first, waited, read(a, 4));
        });
    FOR_ALL.put(
        "available, and one read for several writes",
        (a, b) -> {
          a.setTcpNoDelay(true);
          write(a, "abc");
          Thread.sleep(25);
          write(a, "defg");
          write(a, "h");
          int before = b.getInputStream().available();
          String first = read(b, 1);
          return List.of(
              before, first, b.getInputStream().available(), b.getInputStream().read(new byte[99]));
        });
    FOR_ALL.put(
        "TCP_NODELAY",
        (a, b) -> {
          boolean before = a.getTcpNoDelay();
          a.setTcpNoDelay(true);
          boolean on = a.getTcpNoDelay();
          a.setTcpNoDelay(false);
          return List.of(before, on, a.getTcpNoDelay());
        });
    for (boolean inline : List.of(false, true)) {
      FOR_ALL.put(
          "urgent data, inline " + inline,
          (a, b) -> {
            b.setOOBInline(inline);
            write(a, "before");
            a.sendUrgentData('!');
            write(a, "after");
            a.shutdownOutput();
            return rest(b);
          });
    }
  }

  private static void defineWaits(String kind, boolean virtual) {
    Thread.Builder threads = virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
    FOR_ALL.put(
        "a write wakes a " + kind + " reader whole",
        (a, b) -> {
          Future<Integer> read =
              Pairs.blocked(threads, () -> b.getInputStream().read(new byte[99]));
          Thread.sleep(20);
          write(a, "0123456789");
          return read.get();
        });
    FOR_ALL.put(
        "a close ends a " + kind + " read",
        (a, b) -> {
          Future<String> read = Pairs.blocked(threads, () -> read(b, 1));
          b.close();
          return List.of(asClosed(outcome(read::get)), a.getInputStream().read());
        });
    FOR_ALL.put(
        "shutdownInput ends a " + kind + " read",
        (a, b) -> {
          var in = b.getInputStream();
          Future<Integer> read = Pairs.blocked(threads, in::read);
          b.shutdownInput();
          return read.get();
        });
    FOR_ALL.put(
        "a close ends a " + kind + " write",
        (a, b) -> {
          Future<Object> write =
              Pairs.blocked(
                  threads,
                  () -> {
                    for (byte[] bytes = new byte[1 << 20]; ; ) {
                      a.getOutputStream().write(bytes);
                    }
                  });
          Thread.sleep(30);
          a.close();
          return asClosed(outcome(write::get));
        });
    FOR_CHANNELS.put(
        "an interrupt closes under a " + kind + " read",
        (a, b) -> {
          CompletableFuture<Object> result = new CompletableFuture<>();
          Thread reader =
              threads.start(
                  () ->
                      result.complete(outcome(() -> b.getChannel().read(ByteBuffer.allocate(1)))));
          Thread.sleep(3);
          reader.interrupt();
          return List.of(result.get(), b.isClosed());
        });
    FOR_CHANNELS.put(
        "a " + kind + " selector wakes for each write",
        (a, b) -> {
          try (Selector selector = Selector.open()) {
            SocketChannel channel = b.getChannel();
            channel.configureBlocking(false).register(selector, OP_READ);
            int total = 0;
            for (int i = 0; i < 3; i++) {
              Future<Integer> selected = Pairs.blocked(threads, () -> selector.select(_ -> {}));
              write(a, "ab");
              total += 100 * selected.get() + channel.read(ByteBuffer.allocate(9));
            }
            return total;
          }
        });
  }

  private static void defineForChannels() {
    FOR_CHANNELS.put(
        "a write that a shutdown ends counts what it has sent",
        (a, b) -> {
          ByteBuffer bytes = ByteBuffer.allocate(16 << 20);
          Future<Object> write =
              Pairs.blocked(
                  Thread.ofPlatform().daemon(), () -> outcome(() -> a.getChannel().write(bytes)));
          int first = b.getInputStream().readNBytes(1).length;
          a.shutdownOutput();
          write.get();
          return first + b.getInputStream().readAllBytes().length == bytes.position();
        });
    FOR_CHANNELS.put(
        "readiness is a level, in each selector",
        (a, b) -> {
          try (Selector one = Selector.open();
              Selector two = Selector.open()) {
            SocketChannel channel = b.getChannel();
            channel.configureBlocking(false).register(one, OP_READ);
            channel.register(two, OP_READ | OP_WRITE);
            StringBuilder seen = new StringBuilder();
            seen.append(one.select(_ -> {}, 5));
            write(a, "abc");
            for (int i = 0; i < 4; i++) {
              two.selectNow(key -> seen.append(" ").append(key.readyOps()));
              seen.append(one.selectNow(_ -> {})).append(channel.read(ByteBuffer.allocate(1)));
            }
            a.shutdownOutput();
            return seen + " " + one.select(_ -> {}) + channel.read(ByteBuffer.allocate(1));
          }
        });
    FOR_CHANNELS.put(
        "a sleeping selector sees what another thread's read has left",
        (a, b) -> {
          try (Selector selector = Selector.open()) {
            SocketChannel channel = b.getChannel();
            channel.configureBlocking(false).register(selector, OP_READ);
            int selected = 0;
            for (int i = 0; i < 20; i++) {
              Future<Integer> select =
                  Pairs.blocked(Thread.ofPlatform().daemon(), () -> selector.select(_ -> {}));
              write(a, "abc");
              channel.read(ByteBuffer.allocate(2));
              selected += select.get();
              channel.read(ByteBuffer.allocate(2));
            }
            return selected;
          }
        });
    FOR_CHANNELS.put(
        "a full socket is not writable until it is read",
        (a, b) -> {
          try (Selector selector = Selector.open()) {
            SocketChannel channel = a.getChannel();
            channel.configureBlocking(false).register(selector, OP_WRITE);
            long written = 0;
            while (selector.select(_ -> {}, 100) > 0) {
              written += channel.write(ByteBuffer.allocate(1 << 20));
            }
            b.getInputStream().skipNBytes(written);
            return List.of(selector.select(_ -> {}), b.getInputStream().available());
          }
        });
    FOR_CHANNELS.put(
        "gather, a file and scatter keep their order",
        (a, b) -> {
          a.setTcpNoDelay(true);
          SocketChannel out = a.getChannel();
          try (FileChannel file =
              FileChannel.open(
                  Files.writeString(Files.createTempFile("verbena", ""), "FILE"),
                  StandardOpenOption.DELETE_ON_CLOSE)) {
            out.write(new ByteBuffer[] {ascii("he"), ascii(""), ascii("ad")});
            file.transferTo(0, 4, out);
            out.write(ascii("tail"));
          }
          ByteBuffer[] pieces = {ByteBuffer.allocate(5), ByteBuffer.allocateDirect(20)};
          long count = 0;
          while (count < 12) {
            count += b.getChannel().read(pieces);
          }
          return count
              + " "
              + US_ASCII.decode(pieces[0].flip())
              + US_ASCII.decode(pieces[1].flip());
        });
  }

  /** In a fixed pool, a read that another thread starts is left to the kernel's readiness. */
  private static Object asynchronous() throws Exception {
    AsynchronousChannelGroup group = AsynchronousChannelGroup.withFixedThreadPool(1, Thread::new);
    try (var listener = AsynchronousServerSocketChannel.open(group).bind(Pairs.ANY_PORT);
        var a = AsynchronousSocketChannel.open(group)) {
      a.bind(Pairs.ANY_PORT).connect(listener.getLocalAddress()).get();
      AsynchronousSocketChannel b = listener.accept().get();
      Pairs.move(
          ((InetSocketAddress) a.getLocalAddress()).getPort(),
          () -> {
            a.write(ascii("?")).get();
            read(b, 1, 60_000).get();
            b.write(ascii("!")).get();
            read(a, 1, 60_000).get();
          });
      Future<Integer> early = read(b, 2, 60_000);
      a.write(ascii("abcde")).get();
      List<Object> seen =
          List.of(early.get(), read(b, 9, 60_000).get(), outcome(read(b, 1, 10)::get));
      Future<Integer> end = read(a, 1, 60_000);
      b.close();
      return seen + " " + end.get();
    } finally {
      group.shutdownNow();
    }
  }

  private static Future<Integer> read(AsynchronousSocketChannel channel, int most, long timeoutMs) {
    CompletableFuture<Integer> result = new CompletableFuture<>();
    channel.read(
        ByteBuffer.allocate(most),
        timeoutMs,
        TimeUnit.MILLISECONDS,
        null,
        new CompletionHandler<Integer, Void>() {
          @Override
          public void completed(Integer count, Void attachment) {
            result.complete(count);
          }

          @Override
          public void failed(Throwable failure, Void attachment) {
            result.completeExceptionally(failure);
          }
        });
    return result;
  }

  private static Object outcome(Callable<?> call) {
    try {
      return call.call();
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (Exception e) {
      return e;
    }
  }

  /** The words depend on whether the call had begun by the time of the close. */
  private static Object asClosed(Object outcome) {
    return outcome instanceof ClosedChannelException
            || outcome.toString().matches(".*Socket (is )?closed")
        ? "closed"
        : outcome;
  }

  private static String write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    return "written";
  }

  private static String read(Socket socket, int count) throws IOException {
    return new String(socket.getInputStream().readNBytes(count), US_ASCII);
  }

  private static String rest(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), US_ASCII);
  }

  private static ByteBuffer ascii(String text) {
    return US_ASCII.encode(text);
  }
}
