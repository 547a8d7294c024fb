package dev.verbena.cli.rds;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.Failures;
import dev.verbena.core.RdmaException;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Notification;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * One message, or one read by cookie. The message that carries a cookie is the text's length, in
 * four bytes.
 */
@Command(
    name = "rds-sample",
    sortOptions = false,
    description = "Pass the printable characters to RDS port 4000, in a message or by RDMA read.")
public final class SampleCommand implements Callable<Integer> {
  private static final int PORT = 4000;
  private static final String TEXT =
      IntStream.rangeClosed('!', '~').mapToObj(Character::toString).collect(Collectors.joining());

  @Option(names = "-s", required = true, paramLabel = "ADDR", description = "The server's address.")
  String server = "";

  @Option(names = "-c", paramLabel = "ADDR", description = "Be the client, at this address.")
  @Nullable String client;

  @Option(names = "--rdma", description = "Send a cookie, by which the server reads the text.")
  boolean rdma;

  @Mixin NodeChoice nodes = new NodeChoice();

  @Override
  public Integer call() throws InterruptedException {
    try (RdsNode node = nodes.open(NodeChoice.address(client == null ? server : client))) {
      if (client == null) {
        serve(node.bind(PORT));
      } else {
        ask(node.bind(0), Addresses.resolve(server, PORT));
      }
    }
    return 0;
  }

  private void ask(RdsSocket socket, InetSocketAddress to) throws InterruptedException {
    ByteBuffer text = ByteBuffer.wrap(TEXT.getBytes(US_ASCII));
    if (rdma) {
      Mapping mapping = socket.allocate(TEXT.length(), MapFlag.READ, MapFlag.USE_ONCE);
      mapping.memory().asByteBuffer().put(text);
      socket.send(
          ByteBuffer.allocate(Integer.BYTES).putInt(0, TEXT.length()),
          to,
          new Rdma().cookie(mapping.cookie()));
      NodeChoice.receive(socket, ByteBuffer.allocate(0), new Envelope(), NodeChoice.PATIENCE);
    } else {
      socket.send(text, to);
      socket.flush(NodeChoice.PATIENCE);
    }
    System.out.println("sent " + TEXT.length() + " bytes");
  }

  private void serve(RdsSocket socket) throws InterruptedException {
    Mapping copy = rdma ? socket.allocate(TEXT.length()) : null;
    System.err.println("listening on " + Addresses.text(socket.address()));
    ByteBuffer message = ByteBuffer.allocate(TEXT.length());
    Envelope envelope = new Envelope();
    socket.receive(message, envelope);
    message.flip();
    if ((envelope.cookie() != 0) != rdma) {
      throw new RdmaException(
          RdmaException.Reason.PROTOCOL_ERROR,
          rdma ? "The message came with no cookie" : "The message came with a cookie",
          "Give --rdma at both ends or at neither.");
    }
    if (copy != null) {
      socket.send(
          ByteBuffer.allocate(0),
          envelope.sender(),
          new Rdma().read(envelope.cookie(), 0, copy, 0, TEXT.length()).fenced().notifying(1));
      socket.flush(NodeChoice.PATIENCE);
      Notification notification = new Notification();
      socket.awaitNotification(notification, Duration.ZERO);
      notification.check();
      message = copy.memory().asByteBuffer();
    }
    String text = US_ASCII.decode(message).toString();
    if (!text.equals(TEXT) || envelope.isTruncated()) {
      throw Failures.corrupt("the text is not the printable characters");
    }
    System.out.println(text);
  }
}
