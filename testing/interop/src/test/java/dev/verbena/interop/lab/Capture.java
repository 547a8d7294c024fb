package dev.verbena.interop.lab;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The packets that cross the lab's network, as Wireshark reads them. */
public final class Capture implements AutoCloseable {
  private final Path file = Files.createTempFile("verbena", ".pcap");
  private final Program tcpdump;

  /** Starts to capture what a filter of tcpdump's selects, on an interface. */
  public Capture(String device, String filter) throws IOException, InterruptedException {
    tcpdump =
        Lab.host(
            "tcpdump",
            "-i",
            device,
            "-Z",
            "root",
            "-U",
            "--immediate-mode",
            "-B",
            "65536",
            "-s",
            "66000",
            "-w",
            file.toString(),
            filter);
    tcpdump.awaitOutput("listening on");
  }

  /** Stops, fails if any packet is malformed, and returns a line for each packet. */
  public String decode(String... options) throws InterruptedException {
    // The last packets may still be on their way to the file.
    Thread.sleep(500);
    while (!tcpdump.isIdle()) {
      Thread.sleep(20);
    }
    tcpdump.close();
    return decode(file, options);
  }

  /** Decodes a file, and fails if any packet is malformed. */
  public static String decode(Path file, String... options) throws InterruptedException {
    // Wireshark takes some payloads of the tools' own for these.
    List<String> guesses =
        List.of(
            "tshark",
            "-2",
            // Some of the ports that a client may draw are known to it as other protocols'.
            "-o",
            "tcp.try_heuristic_first:TRUE",
            "-r",
            file.toString(),
            "--disable-protocol",
            "rpcordma",
            "--disable-protocol",
            "smb_direct");
    String lines = Lab.host(Lab.join(guesses, options)).finish();
    assertFalse(lines.contains("Malformed"), lines);
    return lines;
  }

  /** Fails unless a text has each of some phrases. */
  public static void assertShows(String text, String... phrases) {
    for (String phrase : phrases) {
      assertTrue(text.contains(phrase), () -> "No '" + phrase + "' in:\n" + text);
    }
  }

  @Override
  public void close() throws IOException {
    tcpdump.close();
    Files.delete(file);
  }
}
