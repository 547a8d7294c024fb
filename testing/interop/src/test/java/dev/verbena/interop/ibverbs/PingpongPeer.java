package dev.verbena.interop.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Gid;
import dev.verbena.core.QueuePairAddress;
import dev.verbena.core.Region;
import dev.verbena.interop.lab.Lab;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;

/**
 * Runs in the guest, as the client of {@code ibv_rc_pingpong}, which sets its queue pair up by
 * hand.
 */
final class PingpongPeer {
  static final int SIZE = 4096;
  static final int ROUNDS = 20;

  /** What the other program's check wants at the start of each page. */
  private static final byte PAGE_MARK = 0;

  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private PingpongPeer() {}

  /** Takes the server's TCP port, over which the two exchange their addresses. */
  public static void main(String[] arguments) throws Exception {
    try (Device device = Device.open("ibverbs:rxe0");
        Socket socket = new Socket(Lab.GUEST, Integer.parseInt(arguments[0]))) {
      Connection connection = device.newConnection(ConnectionOptions.defaults().readsInFlight(1));
      Region out = device.domain().allocate(SIZE);
      Region in = device.domain().allocate(SIZE);
      out.memory().fill((byte) 0x42).set(JAVA_BYTE, 0, PAGE_MARK);
      QueuePairAddress own = connection.queuePairAddress();
      String line =
          "%04x:%06x:%06x:%016x%016x\0"
              .formatted(
                  own.lid(),
                  own.queuePair(),
                  own.packetSequence(),
                  own.gid().high(),
                  own.gid().low());
      socket.getOutputStream().write(line.getBytes(StandardCharsets.US_ASCII));
      connection.connect(
          parse(
              new String(
                  socket.getInputStream().readNBytes(line.length()), StandardCharsets.US_ASCII)));
      socket.getOutputStream().write("done\0".getBytes(StandardCharsets.US_ASCII));
      for (int round = 0; round < ROUNDS; round++) {
        in.memory().fill((byte) 1);
        assertTrue(connection.receive(0, in) && connection.work(1).data(out).send());
        for (int completion = 0; completion < 2; completion++) {
          assertEquals(1, connection.completions().await(PATIENCE, 1, Completion::check));
        }
        // The server sends from the buffer that it received into.
        assertEquals(-1, out.memory().mismatch(in.memory()));
      }
    }
  }

  private static QueuePairAddress parse(String line) {
    String[] fields = line.split(":", -1);
    Gid gid =
        new Gid(
            HexFormat.fromHexDigitsToLong(fields[3], 0, 16),
            HexFormat.fromHexDigitsToLong(fields[3], 16, 32));
    // Its MTU is 1,024 bytes unless it is told otherwise.
    return new QueuePairAddress(
        gid,
        HexFormat.fromHexDigits(fields[0]),
        1024,
        HexFormat.fromHexDigits(fields[1]),
        HexFormat.fromHexDigits(fields[2]));
  }
}
