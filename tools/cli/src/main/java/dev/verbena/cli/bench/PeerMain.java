package dev.verbena.cli.bench;

import dev.verbena.cli.support.Addresses;
import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Failures;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The server that {@link PeerProcess} starts. Its arguments are the device, the address and pairs
 * of a setting's name and value. It prints its port, or why it failed.
 */
final class PeerMain {
  static final String READY = "listening on port ";

  private PeerMain() {}

  public static void main(String[] arguments) {
    Thread.ofPlatform().daemon().name("parent-watch").start(PeerMain::dieWithParent);
    try {
      serve(arguments);
    } catch (RuntimeException | InterruptedException e) {
      System.out.println(Failures.describe(e));
      System.exit(1);
    }
    System.exit(0);
  }

  private static void serve(String[] arguments) throws InterruptedException {
    InetSocketAddress address = Addresses.resolve(arguments[1], 0);
    Map<String, String> settings = new LinkedHashMap<>();
    for (int i = 2; i + 1 < arguments.length; i += 2) {
      settings.put(arguments[i], arguments[i + 1]);
    }
    try (Device device = DeviceChoice.open(arguments[0], address.getAddress(), settings);
        Listener listener = device.listen(address)) {
      System.out.println(READY + listener.address().getPort());
      new BenchServer(device, listener).serve();
    }
  }

  /** The parent never writes to the pipe, and the kernel closes it however the parent ends. */
  private static void dieWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // A broken pipe says the same as a closed one.
    }
    Runtime.getRuntime().halt(1);
  }
}
