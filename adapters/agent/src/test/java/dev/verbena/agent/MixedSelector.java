package dev.verbena.agent;

import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_READ;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** One selector serves 127.0.0.2, which the rules give to SDP, and 127.0.0.1, which is TCP. */
final class MixedSelector {
  /** More than one {@code epoll_wait} has room for. */
  private static final int SDP_CLIENTS = 600;

  private static final int EXCHANGES = 400;

  private MixedSelector() {}

  public static void main(String[] arguments) throws Exception {
    Thread.Builder threads =
        arguments[0].equals("virtual") ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
    Selector selector = Selector.open();
    ServerSocketChannel tcp = listener(selector);
    ServerSocketChannel sdp = listener(selector);
    // The kernel has their registrations before it is known what they speak.
    selector.selectNow(_ -> {});
    tcp.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
    sdp.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), 0));
    threads.start(new FutureTask<>(() -> echo(selector)));

    List<SocketChannel> clients = new ArrayList<>();
    for (int i = 0; i <= SDP_CLIENTS; i++) {
      clients.add(SocketChannel.open((i < SDP_CLIENTS ? sdp : tcp).getLocalAddress()));
    }
    System.out.println(name(clients.getLast()) + " " + name(tcp) + " " + name(selector));
    System.out.println(path(clients.getFirst()) + " " + path(clients.getLast()));
    System.out.println(exchange(clients) + exchange(clients) + " echoes");
    selectBesideAWriter(threads);
  }

  private static ServerSocketChannel listener(Selector selector) throws IOException {
    ServerSocketChannel listener = ServerSocketChannel.open();
    listener.configureBlocking(false).register(selector, OP_ACCEPT);
    return listener;
  }

  private static Void echo(Selector selector) throws IOException {
    for (ByteBuffer bytes = ByteBuffer.allocate(1); ; selector.selectedKeys().clear()) {
      if (selector.select() == 0) {
        System.out.println("a select ended for no reason");
      }
      for (SelectionKey key : selector.selectedKeys()) {
        if (key.channel() instanceof ServerSocketChannel listener) {
          listener.accept().configureBlocking(false).register(selector, OP_READ);
        } else if (key.channel() instanceof SocketChannel client) {
          client.read(bytes.clear());
          client.write(bytes.flip());
        }
      }
    }
  }

  private static int exchange(List<SocketChannel> clients) throws IOException {
    for (SocketChannel client : clients) {
      client.write(ByteBuffer.allocate(1));
    }
    int echoes = 0;
    for (SocketChannel client : clients) {
      echoes += client.read(ByteBuffer.allocate(2));
    }
    return echoes;
  }

  /** Each write's completion wakes the selector, and none may make its timeout longer. */
  private static void selectBesideAWriter(Thread.Builder threads) throws Exception {
    ServerSocketChannel listener =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), 0));
    SocketChannel writer = SocketChannel.open(listener.getLocalAddress());
    SocketChannel reader = listener.accept();
    Selector selector = Selector.open();
    writer.configureBlocking(false).register(selector, OP_READ);
    Thread.ofPlatform()
        .daemon()
        .start(
            new FutureTask<>(
                () ->
                    reader.socket().getInputStream().transferTo(OutputStream.nullOutputStream())));
    FutureTask<Integer> select = new FutureTask<>(() -> selector.select(200));
    threads.start(select);
    for (ByteBuffer bytes = ByteBuffer.allocate(4096); !select.isDone(); ) {
      writer.write(bytes.clear());
    }
    System.out.println(select.get() == 0 ? "timed out beside a writer" : "selected");
    writer.keyFor(selector).cancel();
    selector.selectNow();
    sleepBesideTraffic(selector, reader, writer);
  }

  private static void sleepBesideTraffic(Selector selector, SocketChannel from, SocketChannel to)
      throws Exception {
    CompletableFuture<Path> status = new CompletableFuture<>();
    Thread.ofPlatform()
        .daemon()
        .start(
            new FutureTask<>(
                () -> {
                  status.complete(Path.of("/proc/thread-self/status").toRealPath());
                  return selector.select();
                }));
    to.configureBlocking(true);
    long before = sleeps(status.get());
    for (int i = 0; i < EXCHANGES; i++) {
      from.write(ByteBuffer.allocate(1));
      to.read(ByteBuffer.allocate(1));
      LockSupport.parkNanos(100_000);
    }
    long sleeps = sleeps(status.get()) - before;
    System.out.println(
        sleeps < EXCHANGES / 4 ? "a selector with no key sleeps" : sleeps + " wake-ups");
  }

  private static long sleeps(Path status) throws IOException {
    return Long.parseLong(
        Files.readString(status).replaceAll("(?s).*\nvoluntary_ctxt_switches:\\s*(\\d+).*", "$1"));
  }

  private static String name(Object object) {
    return object.getClass().getName();
  }

  private static Object path(SocketChannel channel) throws Exception {
    InetSocketAddress peer = (InetSocketAddress) channel.getRemoteAddress();
    return Pairs.stat(peer.getPort(), "path");
  }
}
