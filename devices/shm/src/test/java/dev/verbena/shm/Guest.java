package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** What {@link IsolationTest} runs in another process. */
final class Guest {
  static final int SIZE = 32 << 20;
  static final byte MARK = 42;

  private Guest() {}

  public static void main(String[] args) throws Exception {
    var address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]));
    if (args[0].equals("skip-own-check")) {
      try (FakePeer peer = new FakePeer(address)) {
        peer.greet();
        System.out.println(peer.isDroppedInSilence() ? "dropped" : "served");
      }
      return;
    }
    try (Device device = Device.open("shm")) {
      Region region = device.domain().allocate(SIZE, Access.REMOTE_READ);
      region.memory().fill(MARK);
      var options = ConnectionOptions.defaults().privateData(region.remote().toBytes());
      device.connect(address, options).awaitDisconnect(Duration.ofMinutes(1));
    } catch (RdmaException e) {
      System.out.println(e.reason() + " " + e.getMessage());
    }
  }
}
