package dev.verbena.examples;

import dev.verbena.core.Completion;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.DatagramOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Region;
import dev.verbena.core.RouteHeader;
import java.net.InetAddress;
import java.time.Duration;

/** A publisher sends one datagram to a group, and a subscriber prints it. */
final class Multicast {
  void main() throws InterruptedException {
    try (Device device = Device.open("roce")) {
      InetAddress link = InetAddress.getLoopbackAddress();
      InetAddress group = InetAddress.ofLiteral("239.1.1.1");

      DatagramEndpoint subscriber = device.newDatagramEndpoint(link, DatagramOptions.defaults());
      Region inbox = device.domain().allocate(RouteHeader.BYTES + 64);
      if (!subscriber.receive(1, inbox)) {
        throw new IllegalStateException("The receive queue is full");
      }
      subscriber.join(group);

      DatagramEndpoint publisher = device.newDatagramEndpoint(link, DatagramOptions.defaults());
      Region tick = device.domain().allocate(64);
      tick.memory().setString(0, "ACME 41.50");
      if (!publisher.work(2).data(tick).send(publisher.joinToSend(group))) {
        throw new IllegalStateException("The send queue is full");
      }

      if (subscriber.completions().await(Duration.ofSeconds(10), Completion::check) == 1) {
        IO.println(inbox.memory().getString(RouteHeader.BYTES));
      }
    }
  }
}
