package dev.verbena.interop.lab;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** {@code verbena rping} against Linux's own, in the guest. Both ends check the data. */
public final class Rping {
  private static final AtomicInteger PORTS = new AtomicInteger(7200);

  private final Function<String[], Program> where;
  private final String options;
  private final int count;

  /** Takes where verbena runs, the options that choose its device, and a count of pings. */
  public Rping(Function<String[], Program> where, String options, int count) {
    this.where = where;
    this.options = options;
    this.count = count;
  }

  public void verbenaPingsLinux(String address) throws InterruptedException {
    int port = PORTS.incrementAndGet();
    try (Program server = Lab.guest(line("rping -s", address, port))) {
      Lab.awaitGuestListener(port);
      assertLastPingShown(
          where.apply(Lab.verbena(line("rping " + options + " -c", address, port))).finish());
      assertLastPingShown(server.finish());
    }
  }

  public void linuxPingsVerbena(String address) throws InterruptedException {
    int port = PORTS.incrementAndGet();
    try (Program server =
        where.apply(Lab.verbena(line("rping " + options + " -s", address, port)))) {
      server.awaitOutput("listening");
      assertLastPingShown(Lab.guest(line("rping -c", address, port)).finish());
      assertLastPingShown(server.finish());
    }
  }

  private void assertLastPingShown(String output) {
    assertTrue(output.contains("ping data: rdma-ping-" + (count - 1) + ": "), output);
  }

  /** The size takes two packets. */
  private String[] line(String start, String address, int port) {
    return (start + " -a " + address + " -p " + port + " -C " + count + " -S 5000 -V -v")
        .split(" ");
  }
}
