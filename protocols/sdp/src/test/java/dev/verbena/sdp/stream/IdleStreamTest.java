package dev.verbena.sdp.stream;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.Region;
import dev.verbena.harness.Seeds;
import dev.verbena.sdp.rules.Rules;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class IdleStreamTest {
  @ParameterizedTest
  @ValueSource(strings = {"shm", "iwarp"})
  void anIdleStreamGivesItsBuffersBackAndWorksOn(String name) throws Exception {
    try (Devices devices = Devices.named(name, DeviceOptions.defaults())) {
      Buffers buffers = new Buffers();
      Acceptor acceptor = new Policy(devices, Rules.ALWAYS).listen(ANY_PORT, buffers);
      SdpStream client =
          new Dialer(devices, buffers.layout(), null, acceptor.address(), 0).connect();
      SdpStream server = acceptor.accept(PATIENCE.toNanos());
      long atFirst = bytesHeld(client);
      assertTrue(atFirst < 200 << 10, atFirst + " bytes");

      writeAllThenRead(client, server);
      assertTrue(bytesHeld(client) > atFirst && bytesHeld(server) > atFirst);
      until(() -> bytesHeld(client) == atFirst && bytesHeld(server) == atFirst);
      writeAllThenRead(client, server);
    }
  }

  private static void writeAllThenRead(SdpStream from, SdpStream to) throws IOException {
    byte[] data = new byte[1 << 20];
    new SplittableRandom(Seeds.first()).nextBytes(data);
    from.write(data, 0, data.length);
    ByteBuffer copy = ByteBuffer.allocate(data.length);
    while (copy.hasRemaining()) {
      assertTrue(to.read(copy, PATIENCE.toNanos()) > 0);
    }
    assertEquals(ByteBuffer.wrap(data), copy.flip());
  }

  private static long bytesHeld(SdpStream stream) {
    Region[] blocks = ((Session) stream.events()).link.blocks.clone();
    return Arrays.stream(blocks).filter(Objects::nonNull).mapToLong(Region::size).sum();
  }
}
