package dev.verbena.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Connection.State;
import dev.verbena.core.RdmaException;
import dev.verbena.testkit.ConnectedPair;
import dev.verbena.testkit.WithConnectedPair;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Here rather than in the test kit, which is built before any device. */
@WithConnectedPair(device = "shm")
final class ConnectedPairTest {
  private static final List<ConnectedPair> HANDED_OUT = new ArrayList<>();

  private ConnectedPair prepared;

  @BeforeEach
  void prepare(ConnectedPair pair) {
    prepared = pair;
    HANDED_OUT.add(pair);
  }

  @AfterAll
  static void everyTestHadItsOwnPairAndAllAreClosed() {
    assertEquals(HANDED_OUT.size(), Set.copyOf(HANDED_OUT).size());
    for (ConnectedPair pair : HANDED_OUT) {
      assertEquals(State.CLOSED, pair.client().state());
      assertEquals(State.CLOSED, pair.server().state());
    }
  }

  @Test
  void theEndsAreConnectedToEachOtherOnDevicesOfTheirOwn(ConnectedPair pair) {
    assertSame(prepared, pair);
    assertEquals(pair.client().localAddress(), pair.server().remoteAddress());
    assertNotSame(pair.client().domain().device(), pair.server().domain().device());
  }

  @Test
  @WithConnectedPair(address = "127.0.0.2")
  void aMethodsAnnotationAddsToItsClasses(ConnectedPair pair) {
    assertEquals("shm", pair.server().domain().device().name());
    assertEquals(InetAddress.ofLiteral("127.0.0.2"), pair.server().localAddress().getAddress());
  }

  @Test
  void anUnknownDeviceFailsInWords() {
    RdmaException failure =
        assertThrows(
            RdmaException.class,
            () -> ConnectedPair.open("abacus", InetAddress.getLoopbackAddress()));
    assertTrue(failure.problem().contains("abacus"), failure::getMessage);
  }
}
