package dev.verbena.cli.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class RecordingTest {
  /** A client's "hi" and a server's zero byte. Every release must read this. */
  private static final byte[] STORED =
      HexFormat.of()
          .parseHex(
              "d4c3b2a10200040000000000000000002c10000065000000"
                  + "00000000000000003000000030000000"
                  + "450000300000400040110000c0000201c0000202"
                  + "12b712b7001c00000420ffff00000010000000006869000000000000"
                  + "00000000000000003000000030000000"
                  + "450000300000400040110000c0000202c0000201"
                  + "12b712b7001c00000430ffff00000011000000000000000000000000");

  @TempDir Path folder;

  @Test
  void aRelayedConnectionPlaysBackFromEitherSide() throws Exception {
    String text = "0123456789".repeat(1000);
    Path capture = folder.resolve("a.pcap");
    try (Verbena server = Verbena.start("rcat -s -p 0", input(""));
        Verbena relay =
            Verbena.start(
                "rmitm -s 127.0.0.1:0 -c 127.0.0.1:" + server.awaitPort() + " -f " + capture);
        Verbena client = Verbena.start("rcat -c 127.0.0.1 -p " + relay.awaitPort(), input(text))) {
      client.expect(0);
      assertEquals(text, server.expect(0).out());
      assertTrue(relay.expect(0).out().startsWith("recorded 14 messages"), relay::toString);
    }
    try (Verbena server = Verbena.start("rcat -s -p 0", input(""))) {
      assertEquals(
          "sent 7 messages; 7 answers were as recorded\n",
          Verbena.succeed("rreplay -c 127.0.0.1 -f " + capture + " -p " + server.awaitPort()));
      assertEquals(text, server.expect(0).out());
    }
    try (Verbena replay = Verbena.start("rreplay -s -p 0 -f " + capture);
        Verbena _ = Verbena.start("rcat -c 127.0.0.1 -p " + replay.awaitPort(), input("01x"))) {
      assertTrue(replay.expect(1).err().contains("differs from byte 2"), replay::toString);
    }
    Verbena.refuse(
        "rmitm -s 127.0.0.1:0 -c 127.0.0.1:1 -f " + capture, 1, "has something in it already");
  }

  @Test
  void theStoredFormStaysTheSame() throws IOException {
    Path file = folder.resolve("a.pcap");
    try (CaptureWriter writer = new CaptureWriter(file)) {
      writer.write(true, "hi".getBytes(US_ASCII), Instant.EPOCH);
      writer.write(false, new byte[1], Instant.EPOCH);
    }
    assertArrayEquals(STORED, Files.readAllBytes(file));
    assertEquals(List.of("true [104, 105]", "false [0]"), read(STORED));
  }

  @Test
  void aDamagedFileIsRefusedInWords() throws Exception {
    for (int length : new int[] {30, 50, STORED.length - 1}) {
      assertTrue(
          assertThrows(IOException.class, () -> read(Arrays.copyOf(STORED, length)))
              .getMessage()
              .contains("is cut short"));
    }
    byte[] huge = STORED.clone();
    huge[35] = 0x7f;
    assertTrue(assertThrows(IOException.class, () -> read(huge)).getMessage().contains("Packet 1"));
    Verbena.refuse("rreplay -s -f pom.xml", 1, "not a capture");
    Verbena.refuse("rreplay -s -f missing.pcap", 1, "no such file");
  }

  private List<String> read(byte[] bytes) throws IOException {
    List<String> messages = new ArrayList<>();
    try (CaptureReader reader = new CaptureReader(Files.write(folder.resolve("b.pcap"), bytes))) {
      for (CaptureReader.Message next; (next = reader.next()) != null; ) {
        messages.add(next.fromClient() + " " + Arrays.toString(next.bytes().toArray(JAVA_BYTE)));
      }
    }
    return messages;
  }

  private Consumer<ProcessBuilder> input(String text) throws IOException {
    File file = Files.writeString(Files.createTempFile(folder, "in", ""), text).toFile();
    return builder -> builder.redirectInput(file);
  }
}
