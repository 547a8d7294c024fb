package dev.verbena.cli.dat;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.cli.support.Failures;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.v20.Extensions;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * uDAPL's dtestx. The two ends keep in step by sleeping, so the pauses are part of the protocol.
 */
@Command(
    name = "dtestx",
    sortOptions = false,
    description = "Check DAT 2.0's immediate data and atomics. It talks to uDAPL's dtestx.")
public final class DtestxCommand implements Callable<Integer>, TestOptions.Test {
  private static final int QUALIFIER = 31112;
  private static final int SIZE = 256;
  private static final Duration BEAT = Duration.ofSeconds(1);

  /** What one end sends, and starts its word from. */
  private record Part(
      int immediate,
      String text,
      long beforeSwap,
      long expected,
      long update,
      long afterSwap,
      long amount) {}

  private static final Part SERVER =
      new Part(0x1111, "Server data", 0x12345, 0x654321, 0x6789a, 0x98765, 0x100);
  private static final Part CLIENT =
      new Part(0x7777, "Client written data", 0x54321, 0x12345, 0x98765, 0x54321, 0x10);

  @Mixin TestOptions options = new TestOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    return options.run("dtestx", ApiVersion.V2_0, QUALIFIER, true, this);
  }

  @Override
  public byte[] request() {
    return new byte[Integer.BYTES];
  }

  @Override
  public byte[] answer(byte[] request) {
    return Arrays.copyOf(request, Integer.BYTES);
  }

  @Override
  public void run(Session session) throws InterruptedException {
    Part own = session.isServer ? SERVER : CLIENT;
    Part other = session.isServer ? CLIENT : SERVER;
    LocalMemoryRegion local = session.allocate(SIZE);
    LocalMemoryRegion lent = session.allocate(SIZE, Privilege.REMOTE_ATOMIC);
    session.expectTriplet();
    session.tell(lent);
    RemoteTriplet theirs = session.hear();

    local.memory().setString(0, own.text);
    Extensions.postRdmaWriteImmediate(
        session.endpoint, local, 0, SIZE, 0, theirs, own.immediate, CompletionFlags.DEFAULT);
    session.finished();
    long immediate = Extensions.immediateData(session.received());
    long startNs = System.nanoTime();
    String written = lent.memory().getString(0);
    lent.memory().set(JAVA_LONG, 0, own.beforeSwap);
    check("immediate data", immediate, other.immediate);
    Session.require(written.equals(other.text), "what the peer wrote");

    awaitBeat(startNs, 1);
    Extensions.postCompareAndSwap(
        session.endpoint, own.expected, own.update, local, 0, 0, theirs, CompletionFlags.DEFAULT);
    session.finished();
    awaitBeat(startNs, 3);
    long left = word(lent);
    // Each word starts from what the other end then adds to it twice.
    lent.memory().set(JAVA_LONG, 0, other.amount);
    check("compare-and-swap found", word(local), other.beforeSwap);
    check("compare-and-swap left", left, own.afterSwap);

    for (int i = 0; i < 2; i++) {
      awaitBeat(startNs, 4 + i);
      Extensions.postFetchAndAdd(
          session.endpoint, own.amount, local, 0, 0, theirs, CompletionFlags.DEFAULT);
      session.finished();
    }
    awaitBeat(startNs, 6);
    check("fetch-and-add found", word(local), 2 * own.amount);
    check("fetch-and-add left", word(lent), 3 * other.amount);
  }

  /** Beats count from one start, so that delays do not add up. */
  private static void awaitBeat(long startNs, int beat) throws InterruptedException {
    Thread.sleep(BEAT.multipliedBy(beat).minusNanos(System.nanoTime() - startNs));
  }

  private static long word(LocalMemoryRegion region) {
    return region.memory().get(JAVA_LONG, 0);
  }

  private static void check(String what, long value, long expected) {
    if (value != expected) {
      throw Failures.corrupt("%s 0x%x, not 0x%x".formatted(what, value, expected));
    }
    System.out.printf("%s 0x%x%n", what, value);
  }
}
