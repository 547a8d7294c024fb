package dev.verbena.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A benchmark's check must be able to fail. */
final class TimedLoopTest {
  @ParameterizedTest
  @EnumSource(Verb.class)
  void aWrongByteOrARoundThatMovedNothingIsFoundOut(Verb verb) throws Exception {
    Plan plan = new Plan(verb, false, verb == Verb.ATOMIC ? 8 : 5000, 4, 1);
    try (Device device = Device.open("shm");
        Listener listener =
            device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        TimedLoop client = TimedLoop.open(device, plan, true);
        TimedLoop server = TimedLoop.open(device, plan, false)) {
      var connected = client.link.connection.connectAsync(listener.address());
      server.link.connection.accept(listener.await(Duration.ofSeconds(60)).orElseThrow());
      connected.get();
      client.aimAt(server.exposed());
      client.prepare(3);
      server.prepare(3);
      client.run(3);
      server.run(3);
      assertTrue(client.verify() && server.verify());

      TimedLoop taker = verb.pushes() ? server : client;
      MemorySegment arrived = taker.incoming.memory();
      long last = plan.size() - 1;
      arrived.set(JAVA_BYTE, last, (byte) ~arrived.get(JAVA_BYTE, last));
      assertFalse(taker.verify());

      arrived.set(JAVA_BYTE, last, (byte) ~arrived.get(JAVA_BYTE, last));
      taker.prepare(3);
      assertFalse(taker.verify());
    }
  }
}
