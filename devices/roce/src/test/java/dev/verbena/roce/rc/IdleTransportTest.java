package dev.verbena.roce.rc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Counter;
import dev.verbena.harness.ManualConnection;
import dev.verbena.harness.ManualDevice;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.PacketSink;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The packets of a link that has little to do, handed over one by one. */
final class IdleTransportTest {

  private static final int DEPTH = 8;

  @AutoClose private final ManualDevice device = new ManualDevice();
  private final End near = new End();
  private final End far = new End();

  private final class End implements PacketSink {
    final ManualConnection connection = device.open(ConnectionOptions.defaults().sendDepth(DEPTH));
    final RcTransport link =
        new RcTransport(
            connection,
            new RcParameters(2, 9, 9, 256, 2, 1 << 20, true, true),
            this,
            new Semaphore(1 << 20),
            null,
            0);
    final List<Packet> sent = new ArrayList<>();

    @Override
    public Packet begin(int opcode, int queuePair, int sequence, int payloadLength) {
      sent.add(new Packet(MemorySegment.ofArray(new byte[64])));
      return sent.getLast().format(0, opcode, queuePair, sequence, payloadLength);
    }

    @Override
    public void commit() {}

    void writeUnsignalled() {
      assertTrue(connection.work(0).unsignalled().write(0, 0));
      connection.step(() -> link.transmit(0));
    }

    void runTimer() {
      connection.step(() -> link.progress(link.dueNs()));
    }

    /** Takes what the other has sent, and returns whether any of it was work. */
    boolean hear(End other) {
      boolean[] work = {false};
      other.sent.forEach(packet -> connection.step(() -> work[0] |= link.receive(packet, 0)));
      other.sent.clear();
      connection.step(() -> link.answer(0, false));
      return work[0];
    }
  }

  @Test
  void aProbeAndItsAnswerAreNotWork() {
    near.runTimer();
    assertFalse(far.hear(near));
    assertEquals(1, far.sent.size());
    assertFalse(near.hear(far));
  }

  @Test
  void anUnsignalledRequestIsAcknowledgedAfterAProbeAndNotSentAgain() {
    near.writeUnsignalled();
    assertTrue(far.hear(near));
    assertEquals(List.of(), far.sent);
    near.runTimer();
    far.hear(near);
    assertTrue(near.hear(far));
    assertFalse(near.connection.sends().hasInFlight());
    assertEquals(0, device.count(Counter.PACKETS_RESENT));
  }

  @Test
  void aLostUnsignalledRequestIsSentAgain() {
    near.writeUnsignalled();
    near.sent.clear();
    for (int timers = 0; timers < 2; timers++) {
      near.runTimer();
      far.hear(near);
      near.hear(far);
    }
    assertFalse(near.connection.sends().hasInFlight());
    assertEquals(1, device.count(Counter.PACKETS_RESENT));
  }

  @Test
  void unsignalledRequestsFreeTheirPlacesWithNoTimer() {
    for (int i = 0; i < 3 * DEPTH; i++) {
      near.writeUnsignalled();
      far.hear(near);
      near.hear(far);
    }
  }
}
