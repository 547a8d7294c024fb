package dev.verbena.iwarp;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.soft.LocalAddresses;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connects to plain sockets that act as a card's listener does. */
final class ForeignListenerTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int REJECTED = 0x20;
  private static final ConnectionOptions OPTIONS =
      ConnectionOptions.defaults().privateData(new byte[] {7, 8});

  @AutoClose private final Device device = Device.open("iwarp");

  @ParameterizedTest
  @ValueSource(strings = {"close", "reset", "reject"})
  void aPeerOfRevision1IsAskedAgainFromTheSamePort(String answer) throws Exception {
    InetSocketAddress local;
    try (ServerSocket free = listen(LOOPBACK)) {
      local = (InetSocketAddress) free.getLocalSocketAddress();
    }
    try (ServerSocket server = listen(LOOPBACK)) {
      Future<Connection> attempt = connect(server, OPTIONS.localAddress(local));
      try (Socket first = accept(server)) {
        assertEquals(2, readRequest(first)[17]);
        first.setSoLinger(answer.equals("reset"), 0);
        if (answer.equals("reject")) {
          reply(first, REJECTED, 1);
        }
      }
      try (Socket second = accept(server)) {
        assertEquals(local.getPort(), second.getPort());
        byte[] request = readRequest(second);
        assertArrayEquals(new byte[] {0, 1, 0, 2, 7, 8}, Arrays.copyOfRange(request, 16, 22));
        reply(second, 0, 1);
        ByteBuffer read = readFrame(second);
        assertEquals(0x4141, read.getChar(0));
        assertEquals(0, read.getInt(30), "the read's length");
        ByteBuffer response = ByteBuffer.allocate(20).putShort((short) 14).putShort((short) 0xc142);
        second.getOutputStream().write(response.put(read.slice(18, 12)).array());
        assertEquals(local, attempt.get().localAddress());
      }
    }
  }

  @Test
  void aRejectionOfRevision2IsFinal() throws Exception {
    try (ServerSocket server = listen(LOOPBACK)) {
      Future<Connection> attempt = connect(server, OPTIONS);
      try (Socket client = accept(server)) {
        readRequest(client);
        reply(client, REJECTED, 2);
        assertEquals(Reason.REJECTED, failureOf(attempt).reason());
      }
      assertNobodyWaits(server);
    }
  }

  @Test
  void aPeerThatAlwaysClosesIsAskedTwice() throws Exception {
    try (ServerSocket server = listen(LOOPBACK)) {
      Future<Connection> attempt = connect(server, OPTIONS);
      accept(server).close();
      accept(server).close();
      assertTrue(failureOf(attempt).problem().contains("refused the connection"));
      assertNobodyWaits(server);
    }
  }

  @Test
  void aSecondTryThatCannotConnectReportsTheFirstFailure() throws Exception {
    Future<Connection> attempt;
    Socket client;
    try (ServerSocket server = listen(LOOPBACK)) {
      attempt = connect(server, OPTIONS);
      client = accept(server);
    }
    try (client) {
      readRequest(client);
      reply(client, REJECTED, 1);
      assertEquals(Reason.REJECTED, failureOf(attempt).reason());
    }
  }

  @Test
  void aVerbenaListenerStatesItsRefusalSoThatNoSecondTryFollows() throws Exception {
    Listener listener =
        device.listen(
            ANY_PORT, ListenOptions.defaults().peers(Set.of(InetAddress.ofLiteral("192.0.2.1"))));
    try (ServerSocket server = listen(LOOPBACK);
        Socket stranger = new Socket(LOOPBACK, listener.address().getPort())) {
      Future<Connection> attempt = connect(server, OPTIONS);
      try (Socket client = accept(server)) {
        readRequest(client);
        stranger.getInputStream().transferTo(client.getOutputStream());
      }
      assertEquals(Reason.REFUSED, failureOf(attempt).reason());
      assertNobodyWaits(server);
    }
  }

  @Test
  void verbenaEndsThatMeetOverRevision1KnowEachOtherAndKeepLargeFrames() throws Exception {
    Listener listener = device.listen(ANY_PORT);
    try (ServerSocket relay = listen(ownAddress())) {
      Future<Connection> attempt = connect(relay, OPTIONS);
      accept(relay).close();
      try (Socket near = accept(relay);
          Socket far = new Socket(LOOPBACK, listener.address().getPort())) {
        far.setSoTimeout((int) PATIENCE.toMillis());
        far.getOutputStream().write(readRequest(near));
        Connection accepted = listener.accept(ConnectionOptions.defaults());
        near.getOutputStream().write(far.getInputStream().readNBytes(20));
        far.getOutputStream().write(near.getInputStream().readNBytes(52));
        byte[] greetingAndResponse = far.getInputStream().readNBytes(40);
        assertEquals("verben", new String(greetingAndResponse, 8, 6, US_ASCII));
        near.getOutputStream().write(greetingAndResponse);
        assertTrue(attempt.get().work(1).data(device.domain().allocate(64 << 10)).send());
        assertEquals(18 + (63 << 10), readFrame(near).limit());
        assertFalse(accepted.failure().isPresent());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void framesFitASegmentExceptOnLoopback(boolean loopback) throws Exception {
    InetAddress host = loopback ? LOOPBACK : ownAddress();
    byte[] data = new byte[300_001];
    new Random(1).nextBytes(data);
    Region region = device.domain().allocate(data.length);
    region.memory().copyFrom(MemorySegment.ofArray(data));
    try (ServerSocket server = listen(host)) {
      Future<Connection> attempt = connect(server, OPTIONS);
      try (Socket card = accept(server)) {
        readRequest(card);
        reply(card, 0, 2);
        assertTrue(attempt.get().work(1).data(region).send());
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        int longest = 0;
        while (message.size() < data.length) {
          attempt.get().completions().poll(Completion::check);
          if (card.getInputStream().available() > 0) {
            ByteBuffer frame = readFrame(card);
            assertEquals(message.size(), frame.getInt(14), "the message offset");
            message.write(frame.array(), frame.arrayOffset() + 18, frame.limit() - 18);
            longest = Math.max(longest, 2 + frame.limit() + 4);
          }
        }
        assertArrayEquals(region.memory().toArray(JAVA_BYTE), message.toByteArray());
        assertTrue(loopback ? longest > 63 << 10 : longest <= 1448, "a frame of " + longest);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1500,false,1448", "1500,true,1428", "9000,false,1448", "1280,true,1208"})
  void aSegmentFollowsTheLinkUpToEthernetsSize(int mtu, boolean ipv6, int bytes) {
    assertEquals(bytes, SegmentSize.of(mtu, ipv6));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMissingListenerNamesThePortMapperExceptOnLoopback(boolean loopback) throws Exception {
    try (Socket holder = new Socket()) {
      holder.bind(new InetSocketAddress(loopback ? LOOPBACK : ownAddress(), 0));
      var address = (InetSocketAddress) holder.getLocalSocketAddress();
      RdmaException failure = failureOf(device.newConnection(OPTIONS).connectAsync(address));
      assertEquals(Reason.REFUSED, failure.reason());
      assertEquals(!loopback, failure.remedy().contains("iwpmd"), failure.remedy());
    }
  }

  private Future<Connection> connect(ServerSocket server, ConnectionOptions options) {
    return device
        .newConnection(options)
        .connectAsync((InetSocketAddress) server.getLocalSocketAddress());
  }

  private static InetAddress ownAddress() {
    List<InetAddress> own =
        LocalAddresses.all().stream()
            .filter(each -> each instanceof Inet4Address && !each.isLoopbackAddress())
            .toList();
    assumeFalse(own.isEmpty(), "This host has no IPv4 address but loopback");
    return own.getFirst();
  }

  private static ServerSocket listen(InetAddress host) throws IOException {
    ServerSocket server = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0)).socket();
    server.setSoTimeout((int) PATIENCE.toMillis());
    return server;
  }

  private static Socket accept(ServerSocket server) throws IOException {
    Socket socket = server.accept();
    socket.setSoTimeout((int) PATIENCE.toMillis());
    return socket;
  }

  private static void assertNobodyWaits(ServerSocket server) throws IOException {
    server.getChannel().configureBlocking(false);
    assertNull(server.getChannel().accept());
  }

  private static RdmaException failureOf(Future<Connection> attempt) {
    return assertInstanceOf(
        RdmaException.class, assertThrows(ExecutionException.class, attempt::get).getCause());
  }

  private static byte[] readRequest(Socket client) throws IOException {
    byte[] header = client.getInputStream().readNBytes(20);
    return Frames.join(
        header, client.getInputStream().readNBytes(ByteBuffer.wrap(header).getChar(18)));
  }

  private static void reply(Socket client, int flags, int revision) throws IOException {
    byte[] rest = {(byte) flags, (byte) revision, 0, 0};
    client.getOutputStream().write(Frames.join("MPA ID Rep Frame".getBytes(US_ASCII), rest));
  }

  /** Returns the next frame's ULPDU. */
  private static ByteBuffer readFrame(Socket client) throws IOException {
    DataInputStream in = new DataInputStream(client.getInputStream());
    int length = in.readUnsignedShort();
    return ByteBuffer.wrap(in.readNBytes(length + (-(2 + length) & 3) + 4), 0, length);
  }
}
