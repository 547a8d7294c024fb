package dev.verbena.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

final class RemoteRegionTest {
  private static final RemoteRegion REGION =
      new RemoteRegion(0x0102030405060708L, 0xf90a0b0c, 5L << 30);

  @Test
  void theByteFormIsBigEndianAddressKeyAndSize() {
    assertEquals(
        "0102030405060708" + "f90a0b0c" + "0000000140000000",
        HexFormat.of().formatHex(REGION.toBytes()));
  }

  @Test
  void paddingAfterItAndAnOddOffsetAreFine() {
    assertEquals(REGION, RemoteRegion.from(Arrays.copyOf(REGION.toBytes(), 56)));
    MemorySegment memory = Arena.ofAuto().allocate(64);
    REGION.writeTo(memory, 3);
    assertEquals(REGION, RemoteRegion.from(memory, 3));
  }

  @Test
  void tooFewBytesOrANegativeSizeAreRefusedInWords() {
    var tooFew =
        assertThrows(IllegalArgumentException.class, () -> RemoteRegion.from(new byte[19]));
    assertEquals("A remote region takes 20 bytes, but there are only 19", tooFew.getMessage());
    byte[] negative = REGION.toBytes();
    negative[12] = -1;
    assertThrows(IllegalArgumentException.class, () -> RemoteRegion.from(negative));
  }

  @Test
  void aSliceStaysInside() {
    assertEquals(new RemoteRegion(110, 7, 5), new RemoteRegion(100, 7, 15).slice(10, 5));
    assertThrows(IndexOutOfBoundsException.class, () -> new RemoteRegion(100, 7, 15).slice(10, 6));
  }
}
