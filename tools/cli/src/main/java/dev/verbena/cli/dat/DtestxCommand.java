package dev.verbena.cli.dat;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Sizes;
import dev.verbena.cli.support.UsageException;
import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.LocalMemoryRegion;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.v20.Extensions;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * uDAPL's dtestx. Each end changes the other's word, and sets its own between the steps. uDAPL's
 * end keeps in step by sleeping. This one watches the two words, so it waits for a paused peer.
 */
@Command(
    name = "dtestx",
    sortOptions = false,
    description = "Check DAT 2.0's immediate data and atomics. It talks to uDAPL's dtestx.")
public final class DtestxCommand implements Callable<Integer>, TestOptions.Test {
  private static final int QUALIFIER = 31112;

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

  @Option(
      names = "-b",
      paramLabel = "SIZE",
      converter = Sizes.class,
      description = "Bytes in the write, the same at both ends. The default is 256.")
  long size = 256;

  @Override
  public Integer call() throws IOException, InterruptedException {
    UsageException.require(size >= 32 && size <= 1 << 30, "-b must be from 32 bytes to 1 GiB");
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
    LocalMemoryRegion local = session.allocate(size);
    LocalMemoryRegion lent = session.allocate(size, Privilege.REMOTE_ATOMIC);
    session.expectTriplet();
    session.tell(lent);
    RemoteTriplet theirs = session.hear();
    Session.requireSize(theirs, size);

    local.memory().setString(0, own.text);
    long text = word(local);
    Session.posted(
        Extensions.postRdmaWriteImmediate(
            session.endpoint, local, 0, size, 0, theirs, own.immediate, CompletionFlags.DEFAULT));
    session.finished();
    check("immediate data", Extensions.immediateData(session.received()), other.immediate);
    Session.require(lent.memory().getString(0).equals(other.text), "what the peer wrote");
    lent.memory().set(JAVA_LONG, 0, own.beforeSwap);

    awaitChange(session, local, theirs, text);
    Session.posted(
        Extensions.postCompareAndSwap(
            session.endpoint,
            own.expected,
            own.update,
            local,
            0,
            0,
            theirs,
            CompletionFlags.DEFAULT));
    session.finished();
    check("compare-and-swap found", word(local), other.beforeSwap);
    if (session.isServer) {
      session.until("the client's swap", () -> word(lent) != own.beforeSwap);
    } else {
      // The server's swap must fail and leave no trace, but it then sets its word anew.
      Session.require(
          awaitChange(session, local, theirs, other.afterSwap) == own.amount,
          "the server's word after the swap");
    }
    check("compare-and-swap left", word(lent), own.afterSwap);
    // Each word starts from what the other end then adds to it twice.
    lent.memory().set(JAVA_LONG, 0, other.amount);
    if (session.isServer) {
      awaitChange(session, local, theirs, other.beforeSwap);
    }

    add(session, local, theirs, own.amount);
    if (!session.isServer) {
      // The client adds last, so that its disconnect flushes no request of the server's.
      awaitAdditions(session, lent, other.amount);
    }
    add(session, local, theirs, own.amount);
    check("fetch-and-add found", word(local), 2 * own.amount);
    awaitAdditions(session, lent, other.amount);
    check("fetch-and-add left", word(lent), 3 * other.amount);
  }

  /** Reads the peer's word until it differs from a value, and returns it. */
  private static long awaitChange(
      Session session, LocalMemoryRegion into, RemoteTriplet theirs, long from)
      throws InterruptedException {
    session.until(
        "the peer's next step",
        () -> {
          Session.posted(
              session.endpoint.postRdmaRead(
                  into, 0, Long.BYTES, 0, theirs, CompletionFlags.DEFAULT));
          session.finished();
          return word(into) != from;
        });
    return word(into);
  }

  private static void add(
      Session session, LocalMemoryRegion found, RemoteTriplet theirs, long amount)
      throws InterruptedException {
    Session.posted(
        Extensions.postFetchAndAdd(
            session.endpoint, amount, found, 0, 0, theirs, CompletionFlags.DEFAULT));
    session.finished();
  }

  private static void awaitAdditions(Session session, LocalMemoryRegion lent, long amount)
      throws InterruptedException {
    session.until(
        "the peer's additions",
        () -> {
          long now = word(lent);
          return now != amount && now != 2 * amount;
        });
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
