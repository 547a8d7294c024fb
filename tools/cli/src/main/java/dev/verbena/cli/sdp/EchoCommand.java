package dev.verbena.cli.sdp;

import dev.verbena.cli.support.Background;
import dev.verbena.cli.support.Failures;
import dev.verbena.cli.support.Role;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The smallest pair of stream programs. */
@Command(
    name = "echo",
    sortOptions = false,
    description =
        "An SDP echo server, or a client that sends stdin and prints the reply. The usual port is 7007.")
public final class EchoCommand implements Callable<Integer> {
  private static final int PORT = 7007;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @Mixin Role role = new Role();
  @Mixin Sockets sockets = new Sockets();

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    InetSocketAddress address = role.address(PORT);
    if (role.isServer()) {
      serve(address);
    } else {
      try (Socket socket = sockets.connect(address)) {
        ask(socket);
      }
    }
    return 0;
  }

  private void serve(InetSocketAddress address) throws IOException, ExecutionException {
    LongAdder bytes = new LongAdder();
    try {
      sockets
          .serve(
              address,
              client ->
                  copy(client.getInputStream(), client.getOutputStream(), new CRC32C(), bytes))
          .get();
    } catch (InterruptedException _) {
      System.out.println("echoed " + bytes + " bytes");
    }
  }

  private static void ask(Socket socket)
      throws IOException, InterruptedException, ExecutionException {
    CRC32C sentSum = new CRC32C();
    CRC32C heardSum = new CRC32C();
    LongAdder sent = new LongAdder();
    LongAdder heard = new LongAdder();
    AtomicBoolean inputEnded = new AtomicBoolean();
    CompletableFuture<?> sending =
        Background.start(
            () -> {
              copy(new FileInputStream(FileDescriptor.in), socket.getOutputStream(), sentSum, sent);
              inputEnded.set(true);
              socket.shutdownOutput();
            });
    Future<?> hearing =
        Background.start(
            () ->
                copy(
                    socket.getInputStream(),
                    new FileOutputStream(FileDescriptor.out),
                    heardSum,
                    heard));
    for (long before = -1; !Background.ends(hearing, PATIENCE); before = heard.sum()) {
      if (heard.sum() == before && (sending.isDone() || sent.sum() > before)) {
        throw new IOException(
            "The server has stopped answering.\nCheck that it is an echo server, and that it is running.");
      }
    }
    if (!Background.ends(sending, inputEnded.get() ? PATIENCE : Duration.ofSeconds(1))
        || sent.sum() != heard.sum()) {
      throw Failures.leftEarly((InetSocketAddress) socket.getRemoteSocketAddress());
    } else if (sentSum.getValue() != heardSum.getValue()) {
      throw Failures.corrupt("the reply differs from the input");
    }
  }

  private static void copy(InputStream in, OutputStream out, Checksum sum, LongAdder count)
      throws IOException {
    byte[] chunk = new byte[1 << 16];
    for (int length; (length = in.read(chunk)) >= 0; ) {
      sum.update(chunk, 0, length);
      count.add(length);
      out.write(chunk, 0, length);
    }
  }
}
