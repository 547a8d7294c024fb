package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class CreditWindowTest {
  @Test
  void aRunningCountReturnsCreditsAcrossTheWrap() {
    long start = (1L << 32) - 2;
    CreditWindow window = new CreditWindow(4, 0, start);
    for (int i = 1; i <= 4; i++) {
      assertEquals(start + i, window.spend());
    }
    assertEquals(0, window.available());
    assertTrue(window.acknowledge(1));
    assertEquals(start + 3, window.acknowledged());
    assertEquals(3, window.available());
  }

  @Test
  void anImpossibleAcknowledgementChangesNothing() {
    CreditWindow window = new CreditWindow(4, 0);
    window.spend();
    window.spend();
    assertTrue(window.acknowledge(1, 6));
    assertFalse(window.acknowledge(3), "of a message never sent");
    assertFalse(window.acknowledge(0), "older than the last");
    assertFalse(window.acknowledge(1, 0), "takes back a spent credit");
    assertEquals(1, window.acknowledged());
    assertEquals(5, window.available());
  }

  @Test
  void thePeerMaySendOnlyWhatWasAdvertised() {
    CreditWindow receiver = new CreditWindow(0, 1);
    CreditWindow sender = new CreditWindow(1, 0);
    sender.spend();
    assertTrue(receiver.arrive());
    receiver.replenish();
    receiver.replenish();
    assertFalse(receiver.arrive());
    assertEquals(2, receiver.owed());
    sender.grant(receiver.advertise());
    assertEquals(0, receiver.owed());
    assertEquals(2, sender.available());
    assertEquals(2, receiver.peerCredits());
    assertTrue(receiver.arrive());
    assertEquals(1, receiver.posted());
  }
}
