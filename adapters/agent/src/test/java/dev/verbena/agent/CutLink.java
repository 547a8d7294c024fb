package dev.verbena.agent;

import dev.verbena.agent.Pairs.Pair;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import java.io.IOException;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.Future;

/** Prints what two moved connections do when their cards' link fails and TCP's does not. */
final class CutLink {
  private CutLink() {}

  public static void main(String[] arguments) throws Exception {
    try (Fabric fabric = new Fabric(Model.CONNECTX_ROCE);
        Pair writing = Pairs.channels();
        Pair reading = Pairs.channels();
        FileChannel file = FileChannel.open(Path.of(System.getProperty("java.home"), "release"))) {
      System.out.println(Pairs.stat(writing.a().getLocalPort(), "path"));
      writing.a().getOutputStream().write(new byte[5]);
      fabric.cutLink();
      // Right after another write, one may first look at its reader, and so find the failure.
      Thread.sleep(25);

      System.out.println(attempt(() -> writing.a().getOutputStream().write(new byte[100])));
      System.out.println(attempt(() -> writing.a().getOutputStream().write(1)));
      System.out.println(attempt(() -> file.transferTo(0, 1, writing.a().getChannel())));
      writing.a().close();
      System.out.println(writing.b().getInputStream().readNBytes(5).length);
      System.out.println(attempt(() -> writing.b().getInputStream().read()));

      System.out.println(afterBothHaveWaited(reading.a(), reading.b()));
    }
  }

  /** A reader that goes to sleep finds the failure with no byte in doubt. */
  private static int afterBothHaveWaited(Socket a, Socket b) throws Exception {
    for (Socket each : new Socket[] {a, b}) {
      each.setSoTimeout(10);
      attempt(() -> each.getInputStream().read());
      each.setSoTimeout(0);
    }
    Future<byte[]> read = Pairs.blocked(Thread.ofPlatform(), b.getInputStream()::readAllBytes);
    a.getOutputStream().write(new byte[300_000]);
    a.shutdownOutput();
    return read.get().length;
  }

  private static String attempt(Pairs.Step step) throws Exception {
    try {
      step.run();
      return "done";
    } catch (IOException e) {
      return e.getMessage().replaceFirst("(RDMA connection failed).*(?s).*", "$1");
    }
  }
}
