package dev.verbena.examples;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.FutureTask;

/** One RDMA read, both ends. */
final class Read {
  void main(String[] args) throws InterruptedException {
    try (Device device = Device.open(args.length > 0 ? args[0] : "shm")) {
      // The server lends some memory, and says where it is as it accepts.
      Region text = device.domain().allocate(64, Access.REMOTE_READ);
      text.memory().setString(0, "Hello from the server's memory");
      Listener listener = device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      var offer = ConnectionOptions.defaults().privateData(text.remote().toBytes());
      Thread.startVirtualThread(new FutureTask<>(() -> listener.accept(offer)));

      // The client reads it. The server's code takes no part.
      Connection peer = device.connect(listener.address());
      RemoteRegion source = RemoteRegion.from(peer.privateData());
      Region buffer = peer.domain().allocate(source.size());
      if (!peer.work(1).data(buffer).read(source, 0)) {
        throw new IllegalStateException("The send queue is full");
      }
      if (peer.completions().await(Duration.ofSeconds(10), Completion::check) == 0) {
        throw new IllegalStateException("The read timed out");
      }
      IO.println(buffer.memory().getString(0));
    }
  }
}
