package dev.verbena.roce.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Seeds;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class InvariantCrcTest {
  private final InvariantCrc crc = new InvariantCrc();
  private final byte[] bytes = new byte[4200];
  private final Packet packet = new Packet(MemorySegment.ofArray(bytes));

  @ParameterizedTest
  @ValueSource(strings = {"192.0.2.1", "2001:db8::1"})
  void anyIpv4IdPassesAndAChangedByteDoesNot(String host) {
    UdpAddress address = new UdpAddress(InetAddress.ofLiteral(host), Packet.UDP_PORT);
    AtomicInteger missed = new AtomicInteger();
    Seeds.each(
        1000,
        random -> {
          random.nextBytes(bytes);
          packet.format(0, Opcode.SEND_ONLY, 2, 3, random.nextInt(4097));
          crc.seal(packet, address, address, random.nextInt(1 << 16));
          assertTrue(crc.check(packet, address, address, 0));
          bytes[random.nextInt(5, packet.length())] ^= (byte) random.nextInt(1, 256);
          missed.addAndGet(crc.check(packet, address, address, 0) ? 1 : 0);
        });
    // Over IPv4 one change in 65,536 looks like another id.
    assertTrue(missed.get() <= (address.isIpv6() ? 0 : Seeds.effort(3)));
  }

  @Test
  void aPacketThatStatesItsIdPassesWithThatIdAlone() {
    UdpAddress address = new UdpAddress(InetAddress.ofLiteral("192.0.2.1"), Packet.UDP_PORT);
    for (int id = 0; id < 1 << 16; id++) {
      packet.format(0, Opcode.SEND_ONLY, 2, 3, 16).stateIpId(37);
      crc.seal(packet, address, address, id);
      assertTrue(crc.check(packet, address, address, 0));
      assertEquals(id == 37, packet.crcIsExact());
    }
  }
}
