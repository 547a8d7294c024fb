package dev.verbena.cli.transport;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Role;
import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Plays one side of a capture, and expects the other side's messages in their order. */
@Command(
    name = "rreplay",
    sortOptions = false,
    description =
        "Play one side of rmitm's capture, and check the answers. The usual port is 1235.")
public final class RreplayCommand implements Callable<Integer> {
  private static final int DEPTH = 16;

  @Mixin Role role = new Role();

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "The capture. The default is rmitm.pcap.")
  Path file = Path.of("rmitm.pcap");

  @Option(
      names = {"-n", "--no-check"},
      description = "Wait for each answer, but do not compare it.")
  boolean noCheck;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long to wait for an answer. The default is 30.")
  int timeout = 30;

  @Mixin DeviceChoice devices = new DeviceChoice();

  private final Queue<Future<Buffer>> answers = new ConcurrentLinkedQueue<>();
  private long sent;
  private long received;

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    InetSocketAddress address = role.address(PeerSetup.PORT);
    UsageException.require(timeout > 0, "--timeout must be at least 1");
    try (CaptureReader capture = new CaptureReader(file);
        Transport transport = PeerSetup.transport(devices)) {
      Buffer outgoing = transport.allocate(PeerSetup.LARGEST);
      Peer peer =
          PeerSetup.meet(
              transport,
              role.isServer(),
              address,
              fresh -> {
                for (int i = 0; i < DEPTH; i++) {
                  answers.add(fresh.receiveAsync(transport.allocate(PeerSetup.LARGEST)));
                }
              });
      for (CaptureReader.Message next; (next = capture.next()) != null; ) {
        if (next.fromClient() == role.isServer()) {
          expect(peer, next.bytes());
        } else {
          outgoing.memory().copyFrom(next.bytes());
          peer.send(outgoing.length(next.bytes().byteSize()));
          sent++;
        }
      }
    }
    System.out.printf(
        "sent %d messages; %d answers %s%n", sent, received, noCheck ? "came" : "were as recorded");
    return 0;
  }

  private void expect(Peer peer, MemorySegment recorded) throws InterruptedException {
    String which = "Message " + (sent + received + 1) + " of the capture";
    Buffer answer;
    try {
      answer = answers.remove().get(timeout, TimeUnit.SECONDS);
    } catch (ExecutionException _) {
      throw PeerSetup.cutShort(peer);
    } catch (TimeoutException _) {
      throw new RdmaException(
          Reason.TIMED_OUT,
          which + " did not come in " + timeout + " seconds",
          "Check that the peer is the program that was recorded, or raise --timeout.");
    }
    long differs = answer.memory().asSlice(0, answer.length()).mismatch(recorded);
    if (differs >= 0 && !noCheck) {
      throw new RdmaException(
          Reason.PROTOCOL_ERROR,
          "%s has %d bytes, and the answer, which has %d, differs from byte %d"
              .formatted(which, recorded.byteSize(), answer.length(), differs),
          "If answers may differ from run to run, add --no-check.");
    }
    received++;
    answers.add(peer.receiveAsync(answer));
  }
}
