package dev.verbena.examples;

import dev.verbena.rds.Envelope;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/** One RDS node sends a cookie, and another reads by it. */
final class Cookie {
  void main(String[] args) throws InterruptedException {
    RdsOptions options = RdsOptions.defaults().device(args.length > 0 ? args[0] : "shm");
    try (RdsNode here = RdsNode.open(InetAddress.ofLiteral("127.0.0.1"), options);
        RdsNode there = RdsNode.open(InetAddress.ofLiteral("127.0.0.2"), options)) {
      RdsSocket owner = here.bind(4000);
      RdsSocket reader = there.bind(4000);

      Mapping text = owner.allocate(64, MapFlag.READ);
      text.memory().setString(0, "Read by cookie");
      owner.send(ByteBuffer.allocate(0), reader.address(), new Rdma().cookie(text.cookie()));

      Envelope envelope = new Envelope();
      reader.receive(ByteBuffer.allocate(0), envelope);
      Mapping copy = reader.allocate(64);
      Rdma read = new Rdma().read(envelope.cookie(), 0, copy, 0, 64).silent();
      reader.send(ByteBuffer.allocate(0), envelope.sender(), read);
      reader.flush(Duration.ofSeconds(10));
      IO.println(copy.memory().getString(0));
    }
  }
}
