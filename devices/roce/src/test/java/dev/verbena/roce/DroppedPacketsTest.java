package dev.verbena.roce;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Counter;
import dev.verbena.core.Device;
import dev.verbena.core.Region;
import dev.verbena.roce.wire.InvariantCrc;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import dev.verbena.testkit.ConnectedPair;
import java.lang.foreign.MemorySegment;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A packet that is not right in every way is dropped and counted, and harms nothing. */
final class DroppedPacketsTest {
  @ParameterizedTest
  @ValueSource(strings = {"CRC", "partition key", "queue key", "queue pair", "source", "length"})
  void aPacketIsDroppedForABad(String fault) throws Exception {
    InetAddress loopback = InetAddress.ofLiteral("::1");
    try (ConnectedPair pair = ConnectedPair.open("roce", loopback);
        DatagramSocket stranger = new DatagramSocket(0, loopback)) {
      Device device = pair.server().domain().device();
      Region region = device.domain().allocate(8, Access.REMOTE_WRITE);
      InetSocketAddress to =
          new InetSocketAddress(loopback, ((RoceConnection) pair.server()).udpPort());
      int number = ((RoceConnection) pair.server()).queuePair();
      byte[] bytes = new byte[300];
      Packet packet = new Packet(MemorySegment.ofArray(bytes));
      if (fault.equals("queue key")) {
        new Mad(0x10, 1).writeTo(packet.format(0, Opcode.DATAGRAM, Mad.QUEUE_PAIR, 0, Mad.BYTES));
        packet.setDatagram(5, Mad.QUEUE_PAIR);
      } else {
        packet
            .format(0, Opcode.WRITE_ONLY, fault.equals("queue pair") ? number + 1 : number, 0, 8)
            .setTransfer(region.remote().address(), region.remote().key(), 8);
        bytes[packet.payloadOffset()] = 1;
        bytes[3] ^= (byte) (fault.equals("partition key") ? 1 : 0);
      }
      new InvariantCrc()
          .seal(
              packet,
              new UdpAddress(loopback, stranger.getLocalPort()),
              new UdpAddress(loopback, to.getPort()),
              0);
      bytes[packet.length() - 1] ^= (byte) (fault.equals("CRC") ? 1 : 0);
      long before = device.count(Counter.PACKETS_DROPPED);
      stranger.send(new DatagramPacket(bytes, fault.equals("length") ? 13 : packet.length(), to));

      assertTrue(pair.client().work(1).write(region.remote(), 0));
      assertEquals(1, pair.client().completions().await(Duration.ofSeconds(20), Completion::check));
      assertEquals(before + 1, device.count(Counter.PACKETS_DROPPED));
      assertEquals(0, region.memory().get(JAVA_LONG, 0));
    }
  }
}
