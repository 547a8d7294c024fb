package dev.verbena.sdp;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.aside;
import static dev.verbena.harness.Waits.result;
import static java.nio.channels.SelectionKey.OP_ACCEPT;
import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Seeds;
import dev.verbena.harness.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass
@MethodSource("dev.verbena.sdp.Family#names")
final class ChannelTest {
  private final SelectorProvider provider;
  @AutoClose private final Selector selector;
  @AutoClose private final ServerSocketChannel listener;
  @AutoClose private final SocketChannel client;
  @AutoClose private final SocketChannel server;

  ChannelTest(String name) throws IOException {
    provider = Family.named(name).channels();
    selector = provider.openSelector();
    listener = provider.openServerSocketChannel().bind(ANY_PORT);
    client = connectedCaller();
    server = listener.accept();
  }

  @Test
  void connectAndAcceptNeedNotBlock() throws Exception {
    SelectionKey accepting = listener.configureBlocking(false).register(selector, OP_ACCEPT);
    assertNull(listener.accept());
    assertEquals(0, selector.selectNow());
    try (SocketChannel caller = provider.openSocketChannel()) {
      SelectionKey connecting = caller.configureBlocking(false).register(selector, 0);
      if (!caller.connect(listener.getLocalAddress())) {
        assertTrue(caller.isConnectionPending());
        assertThrows(
            ConnectionPendingException.class, () -> caller.connect(listener.getLocalAddress()));
        assertThrows(NotYetConnectedException.class, () -> caller.read(ByteBuffer.allocate(1)));
        await(connecting, OP_CONNECT);
      }
      assertTrue(caller.finishConnect() && caller.isConnected());
      await(accepting, OP_ACCEPT);
      try (SocketChannel called = listener.accept()) {
        assertTrue(called.isBlocking());
        called.write(ByteBuffer.allocate(1));
        await(connecting, OP_READ);
      }
    }
  }

  @Test
  void aRefusalShowsAtTheFinishAndCloses() throws Exception {
    SocketAddress address = listener.getLocalAddress();
    listener.close();
    SocketChannel caller = provider.openSocketChannel();
    SelectionKey key = caller.configureBlocking(false).register(selector, 0);
    assertThrows(
        ConnectException.class,
        () -> {
          caller.connect(address);
          await(key, OP_CONNECT);
          caller.finishConnect();
        });
    assertFalse(caller.isOpen());
  }

  @Test
  void readinessIsALevel() throws Exception {
    SelectionKey key = client.configureBlocking(false).register(selector, OP_READ);
    assertEquals(0, client.read(ByteBuffer.allocate(1)));
    assertEquals(0, selector.select(10));
    server.write(
        new ByteBuffer[] {ByteBuffer.wrap(new byte[] {1}), ByteBuffer.wrap(new byte[] {2, 3})});
    assertEquals(1, selector.select());
    assertEquals(0, selector.selectNow(), "The key was selected already");
    selector.selectedKeys().clear();
    assertEquals(1, selector.selectNow());
    ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocateDirect(2)};
    assertEquals(3, client.read(parts));
    assertEquals(3, parts[1].get(0));
    selector.selectedKeys().clear();
    assertEquals(0, selector.selectNow());
    server.shutdownOutput();
    await(key, OP_READ);
    assertEquals(-1, client.read(parts));
  }

  @Test
  void theBuffersOfOneWriteStayTogether() throws Exception {
    int writes = 5000;
    try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
      for (byte mark : new byte[] {1, 2}) {
        var _ =
            threads.submit(
                () -> {
                  for (int i = 0; i < writes; i++) {
                    client.write(
                        new ByteBuffer[] {
                          ByteBuffer.wrap(new byte[] {mark}), ByteBuffer.wrap(new byte[] {mark})
                        });
                  }
                  return null;
                });
      }
      byte[] all = server.socket().getInputStream().readNBytes(4 * writes);
      for (int i = 0; i < all.length; i += 2) {
        assertEquals(all[i], all[i + 1], "at " + i);
      }
    }
  }

  @Test
  void aFullStreamTakesNothingUntilItIsWritableAgain() throws Exception {
    SelectionKey key = client.configureBlocking(false).register(selector, OP_WRITE);
    ByteBuffer chunk = ByteBuffer.allocate(1 << 16);
    long written = 0;
    while (selector.select(_ -> {}, 100) > 0) {
      written += client.write(chunk.clear());
    }
    for (long left = written; left > 0; ) {
      left -= server.read(chunk.clear());
    }
    await(key, OP_WRITE);
  }

  @Test
  void oneSelectorServesOrdinaryChannelsToo() throws Exception {
    Pipe pipe = Pipe.open();
    try (Pipe.SinkChannel sink = pipe.sink()) {
      SelectionKey ordinary = pipe.source().configureBlocking(false).register(selector, OP_READ);
      SelectionKey ours = client.configureBlocking(false).register(selector, OP_READ);
      sink.write(ByteBuffer.allocate(1));
      server.write(ByteBuffer.allocate(1));
      while (selector.selectedKeys().size() < 2) {
        selector.select();
      }
      assertEquals(Set.of(ordinary, ours), selector.selectedKeys());
      pipe.source().close();
      selector.selectNow();
      assertEquals(Set.of(ours), selector.keys());
      assertThrows(
          IOException.class, () -> sink.write(ByteBuffer.allocate(1)), "The descriptor was freed");
    }
  }

  @Test
  void aSelectEndsAtAWakeUpAnInterruptOrAClose() throws Exception {
    SelectionKey key = client.configureBlocking(false).register(selector, OP_READ);
    assertEquals(0, selector.wakeup().select());
    Thread.currentThread().interrupt();
    assertEquals(0, selector.select());
    assertTrue(Thread.interrupted());
    Blocked<Integer> selecting = Blocked.in(selector::select);
    selector.wakeup();
    assertEquals(0, selecting.result());
    selector.close();
    assertThrows(CancelledKeyException.class, key::interestOps);
    assertThrows(ClosedSelectorException.class, selector::select);
    assertFalse(client.isRegistered());
  }

  @Test
  void aCancelledKeyCanBeRegisteredAgain() throws Exception {
    SelectionKey first = client.configureBlocking(false).register(selector, OP_READ);
    selector.selectNow();
    first.cancel();
    selector.selectNow();
    await(client.register(selector, 0), OP_WRITE);
  }

  @Test
  void aChannelMayBlockAsSoonAsItsKeyIsCancelled() throws Exception {
    SelectionKey key = client.configureBlocking(false).register(selector, OP_READ);
    selector.selectNow();
    key.cancel();
    assertTrue(client.configureBlocking(true).isBlocking());
    assertEquals(1, client.write(ByteBuffer.allocate(1)));
  }

  @Test
  void anInterruptOrACloseEndsABlockingCall() throws Exception {
    Blocked<Integer> reading = Blocked.in(() -> client.read(ByteBuffer.allocate(1)));
    Blocked<SocketChannel> accepting = Blocked.in(Thread.ofVirtual(), listener::accept);
    reading.thread().interrupt();
    accepting.thread().interrupt();
    assertInstanceOf(ClosedByInterruptException.class, reading.failure());
    assertInstanceOf(ClosedByInterruptException.class, accepting.failure());
    assertFalse(client.isOpen() || listener.isOpen());
    assertThrows(ClosedChannelException.class, () -> client.write(ByteBuffer.allocate(1)));
  }

  @Test
  void anInterruptEndsACallThatHasWaitedMoreThanOnce() throws Exception {
    Blocked<Integer> writing = Blocked.in(this::writeForEver);
    server.socket().getInputStream().skipNBytes(1 << 20);
    writing.awaitBlocked();
    writing.thread().interrupt();
    assertInstanceOf(ClosedByInterruptException.class, writing.failure());
    assertFalse(client.isOpen());
  }

  @Test
  void anInterruptEndsAReadThatFollowsOthers() throws Exception {
    Blocked<Long> reading =
        Blocked.in(
            () -> client.socket().getInputStream().transferTo(client.socket().getOutputStream()));
    for (int i = 0; i < 100; i++) {
      server.socket().getOutputStream().write(i);
      assertEquals(i, server.socket().getInputStream().read());
    }
    reading.awaitBlocked();
    reading.thread().interrupt();
    assertInstanceOf(ClosedByInterruptException.class, reading.failure());
  }

  @Test
  void aShutdownEndsABlockingWriteAndLeavesTheChannelOpen() throws Exception {
    Blocked<Integer> writing = Blocked.in(this::writeForEver);
    client.shutdownOutput();
    assertInstanceOf(ClosedChannelException.class, writing.failure());
    assertTrue(client.isOpen());
  }

  @Test
  void aCallThatDoesNotBlockAndMeetsACloseSaysThatTheChannelIsClosed() throws Exception {
    client.configureBlocking(false);
    listener.configureBlocking(false);
    List<Callable<?>> calls =
        List.of(
            () -> client.read(ByteBuffer.allocate(1)),
            () -> client.write(ByteBuffer.allocate(1)),
            listener::accept);
    CountDownLatch running = new CountDownLatch(calls.size());
    List<Future<Object>> loops = new ArrayList<>();
    for (Callable<?> call : calls) {
      loops.add(
          Waits.aside(
              () -> {
                for (running.countDown(); ; ) {
                  var _ = call.call();
                }
              }));
    }
    running.await();
    client.close();
    listener.close();
    for (Future<Object> loop : loops) {
      assertInstanceOf(
          ClosedChannelException.class,
          assertThrows(ExecutionException.class, () -> Waits.result(loop)).getCause());
    }
  }

  /**
   * An empty read does little but check the channel's state, so a close often falls within that.
   */
  @Test
  void aChannelThatIsBeingClosedNeverCountsAsNotYetConnected() throws Exception {
    ByteBuffer empty = ByteBuffer.allocate(0);
    for (int round = 0; round < 50; round++) {
      try (SocketChannel caller = connectedCaller();
          SocketChannel _ = listener.accept()) {
        CountDownLatch running = new CountDownLatch(1);
        Future<Object> loop =
            Waits.aside(
                () -> {
                  for (running.countDown(); ; ) {
                    caller.read(empty);
                  }
                });
        running.await();
        caller.close();
        assertInstanceOf(
            ClosedChannelException.class,
            assertThrows(ExecutionException.class, () -> Waits.result(loop)).getCause());
      }
    }
  }

  @Test
  void anIpv4ChannelTakesNoIpv6Address() throws Exception {
    InetSocketAddress ipv6 =
        new InetSocketAddress(InetAddress.ofLiteral("::1"), listener.socket().getLocalPort());
    try (SocketChannel caller = provider.openSocketChannel(StandardProtocolFamily.INET);
        ServerSocketChannel other = provider.openServerSocketChannel(StandardProtocolFamily.INET)) {
      assertThrows(UnsupportedAddressTypeException.class, () -> caller.connect(ipv6));
      assertThrows(UnsupportedAddressTypeException.class, () -> other.bind(ipv6));
    }
  }

  private SocketChannel connectedCaller() throws IOException {
    SocketChannel caller = provider.openSocketChannel();
    caller.connect(listener.getLocalAddress());
    return caller;
  }

  private int writeForEver() throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(1 << 20);
    while (true) {
      client.write(bytes.clear());
    }
  }

  @Test
  void aCloseFromAnotherThreadIsAsynchronous() throws Exception {
    Blocked<Integer> reading = Blocked.in(() -> client.read(ByteBuffer.allocate(1)));
    Blocked<SocketChannel> accepting = Blocked.in(listener::accept);
    client.close();
    listener.close();
    assertEquals(AsynchronousCloseException.class, reading.failure().getClass());
    assertEquals(AsynchronousCloseException.class, accepting.failure().getClass());
  }

  @Test
  void aSelectWithAnActionLeavesTheSelectedKeysAloneAndDoesNotNest() throws Exception {
    SelectionKey key = client.configureBlocking(false).register(selector, OP_WRITE);
    assertEquals(1, selector.select(_ -> {}));
    assertEquals(Set.of(), selector.selectedKeys());
    assertEquals(1, selector.select());
    assertEquals(
        1, selector.selectNow(_ -> assertThrows(IllegalStateException.class, selector::selectNow)));
    assertEquals(Set.of(key), selector.selectedKeys());
    assertThrows(
        ClosedSelectorException.class,
        () -> selector.select(_ -> assertDoesNotThrow(selector::close)));
  }

  @Test
  void aChannelsSocketReportsMisuseAsASocketDoes() throws Exception {
    SocketAddress nowhere = InetSocketAddress.createUnresolved("nowhere", 1);
    assertThrows(SocketException.class, () -> client.socket().connect(listener.getLocalAddress()));
    assertThrows(SocketException.class, () -> client.socket().connect(nowhere));
    assertThrows(SocketException.class, () -> listener.socket().bind(ANY_PORT));
    try (Socket unused = provider.openSocketChannel().bind(ANY_PORT).socket();
        ServerSocketChannel unbound = provider.openServerSocketChannel()) {
      assertThrows(SocketException.class, unbound.socket()::accept);
      assertThrows(SocketException.class, () -> unused.bind(ANY_PORT));
      assertThrows(SocketException.class, unused::shutdownOutput);
      assertThrows(IllegalArgumentException.class, () -> unused.connect(null));
      assertThrows(UnknownHostException.class, () -> unused.connect(nowhere));
      assertTrue(unused.isClosed());
    }
    InputStream in = client.socket().getInputStream();
    client.socket().shutdownInput();
    client.socket().shutdownInput();
    assertEquals(0, in.available());
    assertEquals(-1, in.read());
  }

  @Test
  void aChannelsSocketHasItsStreamsAndATimeout() throws Exception {
    Socket socket = client.socket();
    assertSame(client, socket.getChannel());
    assertEquals(server.socket().getPort(), socket.getLocalPort());
    socket.setTcpNoDelay(true);
    assertTrue(client.getOption(StandardSocketOptions.TCP_NODELAY));
    socket.setSoTimeout(10);
    listener.socket().setSoTimeout(10);
    assertThrows(SocketTimeoutException.class, socket.getInputStream()::read);
    assertThrows(SocketTimeoutException.class, listener.socket()::accept);
    socket.getOutputStream().write(9);
    assertEquals(9, server.socket().getInputStream().read());
    client.configureBlocking(false);
    assertThrows(IllegalBlockingModeException.class, socket.getInputStream()::read);
  }

  @Test
  void largeDirectBuffersArriveWhole() {
    Seeds.each(
        8,
        random -> {
          byte[] data = new byte[random.nextInt(1 << 22)];
          random.nextBytes(data);
          Future<Integer> writing =
              aside(() -> client.write(ByteBuffer.allocateDirect(data.length).put(data).flip()));
          ByteBuffer copy = ByteBuffer.allocateDirect(data.length);
          while (copy.position() < data.length) {
            server.read(
                copy.limit(Math.min(data.length, copy.position() + 1 + random.nextInt(1 << 21))));
          }
          assertEquals(data.length, result(writing));
          assertEquals(ByteBuffer.wrap(data), copy.flip());
        });
  }

  private void await(SelectionKey key, int event) throws IOException {
    key.interestOps(event);
    do {
      selector.selectedKeys().clear();
      selector.select();
      assertFalse(Thread.interrupted(), "The event never came");
    } while (!selector.selectedKeys().contains(key));
    assertEquals(event, key.readyOps());
    key.interestOps(0);
  }
}
