package dev.verbena.cli.rds;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.rds.Stress.Later;
import dev.verbena.cli.rds.Stress.Pace;
import dev.verbena.cli.support.Json;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Waits;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The records and the habits of rds-tools' rds-stress, spelt out byte by byte. */
final class StressFormatTest {
  private static final InetAddress OWN = InetAddress.ofLiteral("127.0.0.1");
  private static final InetAddress PEER = InetAddress.ofLiteral("127.0.0.2");
  private static final Stress PLAN =
      new Stress(
          1,
          72,
          64,
          16,
          4000,
          1,
          9,
          Set.of(Flag.VERIFY, Flag.FENCE, Flag.ONE_WAY),
          2,
          3,
          8,
          Later.NONE);

  /** The depth and the three sizes. The addresses follow, the peer's first. */
  private static final String SIZES = "00000001 00000048 00000040 00000010";

  /** The port, the tasks, the time, the switches, the mode, the buffers, the alignment, retries. */
  private static final String REST =
      "0fa0 0001 00000009 0000000100000000000100000001 02 00000003 00000008 00000000";

  private static final String VERSION = "322e332e30" + "00".repeat(11);

  /** The first bytes after a header. */
  private static final String BODY = "0b3e694ca73ac508c3";

  @Test
  void theFirstFormOfThePlanServesIpv4() throws IOException {
    String record = SIZES + "7f000002 7f000001" + REST;
    assertEquals(plain(record), HexFormat.of().formatHex(PLAN.toBytes(OWN, PEER)));
    assertEquals(PLAN, read(record, false));
  }

  @Test
  void theLaterFormsHaveAVersionATypeOfServiceAndIpv6Addresses() throws IOException {
    String start = VERSION + SIZES + "00000000 00000000" + REST;
    String ipv6 =
        start + "0000" + "fd" + "00".repeat(14) + "02fd" + "00".repeat(14) + "01 00000000";
    assertEquals(
        plain(ipv6),
        HexFormat.of()
            .formatHex(
                PLAN.toBytes(InetAddress.ofLiteral("fd00::1"), InetAddress.ofLiteral("fd00::2"))));
    assertEquals(PLAN, read(ipv6, true));
    assertEquals(new Later(0, true, Pace.STEADY), read(start + "00 01", false).later());
    String typed = VERSION + SIZES + "7f000002 7f000001" + REST + "e0 00";
    assertEquals(new Later(224, false, Pace.STEADY), read(typed, false).later());
    assertEquals(plain(typed), HexFormat.of().formatHex(read(typed, false).toBytes(OWN, PEER)));
    assertThrows(EOFException.class, () -> read(start, false));
  }

  @Test
  void burstsAreAskedForInJsonWhichTheVersionAnnounces() throws IOException {
    Stress bursty = PLAN.with(Json.parse("{ \"always_bursty\": 1, \"sync_always_bursty\": 1 }"));
    byte[] record = bursty.toBytes(OWN, PEER);
    assertEquals("322e332e300000006a736f6e00000000", HexFormat.of().formatHex(record, 0, 16));
    assertTrue(Stress.read(new DataInputStream(new ByteArrayInputStream(record)), false).hasJson());
    assertEquals(
        "{\"always_bursty\":1,\"sync_always_bursty\":1,\"receive_addr\":2130706433}",
        bursty.toJson(OWN).toString());
  }

  @Test
  void aBurstWaitsForAllAnswersAndForTheOtherTasks() {
    Phaser both = new Phaser(2);
    StressPacer first = new StressPacer(Pace.BURSTS_TOGETHER, both);
    StressPacer second = new StressPacer(Pace.BURSTS_TOGETHER, both);
    first.sent(false, true);
    assertTrue(first.mayAsk(), "Its queues are not full yet");
    first.sent(true, true);
    first.sent(true, true);
    assertFalse(first.mayAsk(), "An answer is missing");
    first.sent(true, false);
    assertFalse(first.mayAsk(), "The other task's are missing");
    second.sent(true, true);
    second.sent(true, false);
    assertTrue(first.mayAsk() && second.mayAsk());
  }

  @Test
  void aDamagedPlanIsRefusedOrWithinTheLimits() {
    var random = new SplittableRandom(Seeds.first());
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = PLAN.toBytes(OWN, PEER);
      for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      }
      try {
        Stress plan =
            Stress.read(new DataInputStream(new ByteArrayInputStream(bytes)), false).stress();
        assertTrue(2L * plan.tasks() * plan.tasks() * plan.depth() * plan.transfer() <= 512 << 20);
      } catch (UsageException | IOException _) {
        refused++;
      }
    }
    assertTrue(refused > 0);
  }

  @Test
  void aPassiveTaskAnswersRequestsAsRdsToolsSendsThem() throws Exception {
    try (Pair pair = new Pair()) {
      // The first requests ask for no RDMA, and an unfenced read comes with an empty message.
      pair.send(request(0, "00".repeat(41)), null);
      assertEquals(plain(answer(0, "00".repeat(41))), pair.receive());
      pair.send("", null);

      // The cookie is beside the header, and the answer has it inside.
      Mapping lent = pair.socket.allocate(48, MapFlag.WRITE);
      String write =
          "02 00007f0011223344 0000000000000000 0000000b00001234 %016x 00000010 00000003";
      pair.send(request(1, write.formatted(0)), new Rdma().cookie(lent.cookie()));
      assertEquals(plain(answer(1, write.formatted(lent.cookie()))), pair.receive());
      assertEquals(0xb00001234L, lent.memory().get(ValueLayout.JAVA_LONG, 8));
      assertFalse(pair.running.isDone());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "3, is out of order",
    "7, names other sockets",
    "17, is out of order",
    "18, was not due",
    "19, RDMA that was not agreed on",
    "71, has the wrong bytes"
  })
  void aWrongByteIsNamed(int offset, String words) throws Exception {
    try (Pair pair = new Pair()) {
      byte[] message = HexFormat.of().parseHex(plain(request(0, "00".repeat(41))));
      message[offset] ^= 2;
      pair.send(HexFormat.of().formatHex(message), null);
      Throwable failure =
          assertThrows(ExecutionException.class, () -> Waits.result(pair.running)).getCause();
      assertTrue(
          failure instanceof RdmaException && failure.getMessage().contains(words),
          failure::toString);
    }
  }

  /** The sequence, the two addresses, the two ports, the slot, the kind, RDMA, three switches. */
  private static String request(int sequence, String rdma) {
    return "%08x 7f000002 7f000001 0fa1 0fa1 0000 01 %s 000000".formatted(sequence, rdma) + BODY;
  }

  private static String answer(int sequence, String rdma) {
    return "%08x 7f000001 7f000002 0fa1 0fa1 0000 02 %s 000000 0b".formatted(sequence, rdma);
  }

  private static Stress read(String hex, boolean ipv6) throws IOException {
    byte[] bytes = HexFormat.of().parseHex(plain(hex));
    return Stress.read(new DataInputStream(new ByteArrayInputStream(bytes)), ipv6).stress();
  }

  private static String plain(String hex) {
    return hex.replace(" ", "");
  }

  /** A passive task, and a socket in the place of rds-tools' active one. */
  private static final class Pair implements AutoCloseable {
    private final RdsOptions options = RdsOptions.defaults().device("shm").carrierPort(28635);
    private final RdsNode own = RdsNode.open(OWN, options);
    private final RdsNode peer = RdsNode.open(PEER, options);
    private final RdsSocket passive = own.bind(4001);
    private final StressTask task =
        new StressTask(
            PLAN,
            passive,
            PEER,
            false,
            new StressPacer(Pace.STEADY, new Phaser(1)),
            new StressReport(PLAN, new StressReport.Extras(false, false, Long.MAX_VALUE)));
    final RdsSocket socket = peer.bind(4001);
    final Future<Boolean> running =
        Waits.aside(
            () -> {
              task.run();
              return true;
            });

    void send(String hex, Rdma rdma) throws InterruptedException {
      socket.send(ByteBuffer.wrap(HexFormat.of().parseHex(plain(hex))), passive.address(), rdma);
    }

    String receive() throws InterruptedException {
      ByteBuffer message = ByteBuffer.allocate(256);
      assertTrue(socket.receive(message, new Envelope(), Waits.PATIENCE), running::toString);
      return HexFormat.of().formatHex(message.array(), 0, message.position());
    }

    @Override
    public void close() {
      task.stop();
      own.close();
      peer.close();
    }
  }
}
