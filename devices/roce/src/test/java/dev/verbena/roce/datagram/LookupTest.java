package dev.verbena.roce.datagram;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Destination;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.roce.RoceDevice;
import dev.verbena.roce.datagram.SidrMessages.Service;
import dev.verbena.roce.port.Management;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Service lookup against a peer whose every message the test writes. */
@Timeout(60)
final class LookupTest {
  private static final int UDP_PORT = 23002;
  private static final InetAddress LOCAL = InetAddress.ofLiteral("127.0.0.1");
  private static final UdpAddress ASKER = new UdpAddress(LOCAL, UDP_PORT);
  private static final InetSocketAddress SERVICE = new InetSocketAddress("127.0.0.2", 7);

  @AutoClose
  private final RoceDevice device =
      (RoceDevice) Device.open("roce", DeviceOptions.defaults().setting("port", "" + UDP_PORT));

  private final Management peer = managementAt(SERVICE.getAddress());
  private final BlockingQueue<Mad> heard = new LinkedBlockingQueue<>();
  private final DatagramEndpoint endpoint = endpoint(Duration.ofSeconds(50));
  private final FutureTask<Destination> lookUp = new FutureTask<>(() -> endpoint.lookUp(SERVICE));

  @BeforeEach
  void listen() {
    peer.handle(SidrMessages.REQUEST, (mad, _) -> heard.add(mad));
    peer.handle(SidrMessages.REPLY, (mad, _) -> heard.add(mad));
  }

  @Test
  void aLostRequestIsRepeatedAndOnlyTheHostThatWasAskedIsBelieved() throws Exception {
    Thread.ofVirtual().start(lookUp);
    Mad first = heard.take();
    assertEquals(0x0111_0007L, SidrMessages.wanted(first));
    managementAt(InetAddress.ofLiteral("127.0.0.3"))
        .send(SidrMessages.reply(first, new Service(666, 1)), ASKER);
    Mad second = heard.take();
    assertEquals(SidrMessages.id(first), SidrMessages.id(second));
    peer.send(SidrMessages.reply(second, new Service(17, 18)), ASKER);
    assertEquals(17, lookUp.get().queuePair());
    assertEquals(18, lookUp.get().queueKey());
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "0xffffff, 0", "17, -1"})
  void aReservedNumberOrKeyInTheAnswerIsRefused(int queuePair, int queueKey) throws Exception {
    Thread.ofVirtual().start(lookUp);
    peer.send(SidrMessages.reply(heard.take(), new Service(queuePair, queueKey)), ASKER);
    assertEquals(Reason.PROTOCOL_ERROR, assertInstanceOf(RdmaException.class, failure()).reason());
  }

  @Test
  void silenceTimesOutWithTheAddress() {
    RdmaException failure =
        assertThrows(RdmaException.class, () -> endpoint(Duration.ofMillis(20)).lookUp(SERVICE));
    assertEquals(Reason.TIMED_OUT, failure.reason());
    assertTrue(failure.problem().contains("127.0.0.2:7"), failure::getMessage);
  }

  @Test
  void closingTheEndpointEndsALookup() throws Exception {
    Thread.ofVirtual().start(lookUp);
    heard.take();
    endpoint.close();
    assertEquals(Reason.CLOSED, assertInstanceOf(RdmaException.class, failure()).reason());
  }

  @Test
  void anInterruptEndsALookup() throws Exception {
    Thread asker = Thread.ofVirtual().start(lookUp);
    heard.take();
    asker.interrupt();
    assertInstanceOf(InterruptedException.class, failure());
  }

  @Test
  void randomRequestsAreRefusedAndRandomRepliesIgnored() throws Exception {
    long seed = Long.getLong("verbena.seed", System.nanoTime());
    System.out.println("-Dverbena.seed=" + seed);
    SplittableRandom random = new SplittableRandom(seed);
    endpoint.advertise(7);
    for (int i = 0; i < 300; i++) {
      Mad request = noise(SidrMessages.REQUEST, random);
      peer.send(noise(SidrMessages.REPLY, random), ASKER);
      peer.send(request, ASKER);
      Mad reply = heard.take();
      assertTrue(SidrMessages.isRefusal(reply));
      assertEquals(request.transaction(), reply.transaction());
      assertEquals(SidrMessages.id(request), SidrMessages.id(reply));
    }
  }

  private static Mad noise(int attribute, SplittableRandom random) {
    Mad mad = new Mad(attribute, random.nextLong());
    byte[] bytes = new byte[mad.body().remaining()];
    random.nextBytes(bytes);
    mad.body().put(bytes);
    return mad;
  }

  private Management managementAt(InetAddress address) {
    return device.ports().at(address).port().management();
  }

  private DatagramEndpoint endpoint(Duration timeout) {
    return device.newDatagramEndpoint(LOCAL, DatagramOptions.defaults().timeout(timeout));
  }

  private Throwable failure() {
    return assertInstanceOf(
        Throwable.class, assertThrows(ExecutionException.class, lookUp::get).getCause());
  }
}
