package dev.verbena.core;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class OptionsTest {
  private final ConnectionOptions defaults = ConnectionOptions.defaults();

  @Test
  void aSetterKeepsTheRestAndLeavesTheOriginalAlone() {
    byte[] data = {1};
    ConnectionOptions changed = defaults.privateData(data).sendDepth(5).maxPieces(3);
    data[0] = 2;
    assertArrayEquals(new byte[] {1}, changed.privateData());
    assertEquals(5, changed.sendDepth());
    assertEquals(128, defaults.sendDepth());
  }

  @Test
  void aBadValueIsRefusedByName() {
    assertRefused("sendDepth must be at least 1, not 0", () -> defaults.sendDepth(0));
    assertRefused("timeout must be positive", () -> defaults.timeout(Duration.ZERO));
    assertRefused("must be 0 to 6", () -> defaults.receiverNotReadyRetries(8));
    assertRefused("for the port", () -> defaults.servicePrefix(0x10001));
    assertRefused("number of peers", () -> ListenOptions.defaults().peers(List.of()));
  }

  @Test
  void aDeviceThatIsNotInstalledSaysWhatToAdd() {
    RdmaException failure = assertThrows(RdmaException.class, () -> Device.open("shm"));
    assertEquals(RdmaException.Reason.DEVICE_UNAVAILABLE, failure.reason());
    assertTrue(failure.remedy().contains("verbena-shm"));
  }

  private static void assertRefused(String words, Runnable call) {
    String message = assertThrows(IllegalArgumentException.class, call::run).getMessage();
    assertTrue(message.contains(words), message);
  }
}
