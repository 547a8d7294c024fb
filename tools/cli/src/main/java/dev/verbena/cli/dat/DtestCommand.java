package dev.verbena.cli.dat;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.TestData;
import dev.verbena.cli.support.UsageException;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.RemoteTriplet;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** uDAPL's dtest: each end writes to the other and reads from it, and then they play ping-pong. */
@Command(
    name = "dtest",
    sortOptions = false,
    description = "Time DAT's connect, write, read and ping-pong. It talks to uDAPL's dtest.")
public final class DtestCommand implements Callable<Integer>, TestOptions.Test {
  private static final int QUALIFIER = 45248;
  private static final int PRIVATE_BYTES = 48;
  private static final int READS = 4;
  private static final int PINGS = 100;
  private static final int WRITES_AT_ONCE = 10;

  /** A buffer starts with a text. Between verbena ends a mark follows it, and then test data. */
  private static final int MARK_AT = 56;

  private static final int DATA_AT = 64;
  private static final long MARK = 0x616e_6562_7265_76L;

  @Mixin TestOptions options = new TestOptions();

  @Option(
      names = "--api",
      paramLabel = "1.2|2.0",
      description = "The version of the API. The default is 2.0.")
  String api = "2.0";

  @Option(
      names = "-b",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "The buffers' size, the same at both ends. The default is 4 MiB.")
  long size = 4 << 20;

  @Option(names = "-B", paramLabel = "COUNT", description = "How many writes. The default is 1000.")
  int burst = 1000;

  @Override
  public Integer call() throws IOException, InterruptedException {
    UsageException.require(
        api.equals("1.2") || api.equals("2.0"), "--api is 1.2 or 2.0, not " + api);
    UsageException.require(size >= DATA_AT && size <= 1 << 30, "-b must be from 64 bytes to 1 GiB");
    UsageException.require(burst > 0, "-B must be at least 1");
    return options.run(
        "dtest", api.equals("1.2") ? ApiVersion.V1_2 : ApiVersion.V2_0, QUALIFIER, false, this);
  }

  @Override
  public byte[] request() {
    return counting(1);
  }

  @Override
  public byte[] answer(byte[] request) {
    Session.require(
        Arrays.equals(request(), Arrays.copyOf(request, PRIVATE_BYTES)),
        "the client's private data");
    return counting(2);
  }

  @Override
  public void run(Session session) throws InterruptedException {
    LocalMemoryRegion own = session.allocate(size);
    LocalMemoryRegion lent = session.allocate(size);
    session.expectTriplet();
    session.tell(lent);
    RemoteTriplet theirs = session.hear();
    Session.requireSize(theirs, size);
    write(session, own, lent, theirs);
    read(session, own, lent, theirs);
    pingPong(session, own, lent);
  }

  private void write(
      Session session, LocalMemoryRegion own, LocalMemoryRegion lent, RemoteTriplet theirs)
      throws InterruptedException {
    fill(own.memory(), text(session.isServer, "write"));
    session.lap();
    for (int i = 1; i <= burst; i++) {
      boolean waits = i % WRITES_AT_ONCE == 0 || i == burst;
      Session.posted(
          session.endpoint.postRdmaWrite(
              own, 0, size, i, theirs, waits ? CompletionFlags.DEFAULT : CompletionFlags.SUPPRESS));
      if (waits) {
        session.finished();
      }
    }
    report("write", session.lap() / burst);
    session.expectTriplet();
    if (!session.isServer) {
      session.tell(lent);
    }
    session.hear();
    Session.require(holds(lent.memory(), text(!session.isServer, "write")), "what the peer wrote");
    fill(lent.memory(), text(session.isServer, "read"));
    if (session.isServer) {
      session.tell(lent);
    }
  }

  /** Nothing says when the peer has its text ready, so this reads until it has. */
  private void read(
      Session session, LocalMemoryRegion own, LocalMemoryRegion lent, RemoteTriplet theirs)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(Session.PATIENCE);
    double microseconds = 0;
    for (int good = 0; good < READS; ) {
      own.memory().fill((byte) 0);
      session.lap();
      Session.posted(
          session.endpoint.postRdmaRead(own, 0, size, 0, theirs, CompletionFlags.DEFAULT));
      session.finished();
      double took = session.lap();
      if (holds(own.memory(), text(!session.isServer, "read"))) {
        good++;
        microseconds += took;
      } else {
        Session.require(good == 0 && Instant.now().isBefore(deadline), "what was read");
      }
    }
    report("read", microseconds / READS);
    Session.posted(session.endpoint.postReceive(lent, 0, size, 0));
    session.tell(lent);
    session.hear();
  }

  private void pingPong(Session session, LocalMemoryRegion own, LocalMemoryRegion lent)
      throws InterruptedException {
    byte ping = 0x55;
    byte pong = (byte) 0xaa;
    own.memory().set(JAVA_BYTE, 0, session.isServer ? pong : ping);
    for (int i = 0; i < PINGS; i++) {
      if (!session.isServer) {
        send(session, own);
      }
      Session.require(
          session.received().length() == size
              && lent.memory().get(JAVA_BYTE, 0) == (session.isServer ? ping : pong),
          "a message");
      lent.memory().set(JAVA_BYTE, 0, (byte) 0);
      if (i + 1 < PINGS) {
        Session.posted(session.endpoint.postReceive(lent, 0, size, 0));
      }
      if (i == 0) {
        // uDAPL's end pauses before its first message.
        session.lap();
      }
      if (session.isServer) {
        Session.posted(session.endpoint.postSend(own, 0, size, 0, CompletionFlags.SUPPRESS));
      }
    }
    report("ping-pong, one way", session.lap() / (PINGS - 1) / 2);
  }

  private void send(Session session, LocalMemoryRegion own) throws InterruptedException {
    Session.posted(session.endpoint.postSend(own, 0, size, 0, CompletionFlags.DEFAULT));
    session.finished();
  }

  private void report(String what, double microseconds) {
    System.out.printf(
        Locale.ROOT,
        "%s: %d bytes in %.2f us, %.1f MB/s%n",
        what,
        size,
        microseconds,
        (double) size / microseconds);
  }

  private static String text(boolean ofServer, String what) {
    return (ofServer ? "server" : "client") + " RDMA " + what + " data...";
  }

  private static void fill(MemorySegment buffer, String text) {
    TestData.fill(buffer.asSlice(DATA_AT), text.hashCode());
    buffer.set(JAVA_LONG, MARK_AT, MARK ^ text.hashCode());
    buffer.setString(0, text);
  }

  private static boolean holds(MemorySegment buffer, String text) {
    byte[] bytes = text.getBytes(US_ASCII);
    return Arrays.equals(bytes, buffer.asSlice(0, bytes.length).toArray(JAVA_BYTE))
        && (buffer.get(JAVA_LONG, MARK_AT) != (MARK ^ text.hashCode())
            || TestData.matches(buffer.asSlice(DATA_AT), text.hashCode()));
  }

  private static byte[] counting(int from) {
    byte[] bytes = new byte[PRIVATE_BYTES];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (from + i);
    }
    return bytes;
  }
}
