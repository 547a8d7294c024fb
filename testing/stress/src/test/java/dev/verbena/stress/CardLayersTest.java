package dev.verbena.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.dat.Registry;
import dev.verbena.dat.v20.Dat20;
import dev.verbena.harness.ChildJvm;
import dev.verbena.harness.Seeds;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import dev.verbena.rds.MapFlag;
import dev.verbena.rds.Mapping;
import dev.verbena.rds.Rdma;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import dev.verbena.sdp.Sdp;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/**
 * A short run of each layer on the double of each card, with default settings. Both ends together
 * must fit the usual limit on locked memory.
 */
final class CardLayersTest {
  private static final List<String> LAYERS = List.of("transport", "sdp", "rds", "dat");
  private static final int VISITS = 3;

  /** Servers never stop, and doubles must come before the real libraries: so it needs a JVM. */
  @Test
  void everyLayerEchoesOnEveryCard() throws Exception {

    try (ChildJvm child = new ChildJvm(CardLayersTest.class, Seeds.first())) {
      for (Model model : Model.served()) {
        for (String layer : LAYERS) {
          assertEquals(layer + " works on " + model, child.readLine());
        }
        assertEquals("Read by cookie", child.readLine());
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    RandomGenerator random = new SplittableRandom(Long.parseLong(arguments[0]));
    for (Model model : Model.served()) {
      for (String layer : LAYERS) {
        try (Fabric fabric = new Fabric(model)) {
          InetSocketAddress address = new InetSocketAddress(Fabric.address(0, 1), freePort());
          Layer server = open(layer, fabric.device(0), address, 1);
          Future<?> served =
              Waits.aside(
                  () -> {
                    server.serve();
                    return server;
                  });
          Waits.until(
              () -> fabric.seen("listen").contains((long) address.getPort()) || served.isDone());
          Layer client = open(layer, fabric.device(0), address, 2);
          for (int i = 0; i < VISITS; i++) {
            client.visit(random);
          }
        }
        System.out.println(layer + " works on " + model);
      }
      System.out.println(readOffAPageBoundary(model));
    }
  }

  private static String readOffAPageBoundary(Model model) throws Exception {
    try (Fabric fabric = new Fabric(model)) {
      RdsOptions options = RdsOptions.defaults().device(fabric.device(0)).carrierPort(freePort());
      try (RdsNode here = RdsNode.open(Fabric.address(0, 1), options);
          RdsNode there = RdsNode.open(Fabric.address(0, 2), options)) {
        RdsSocket owner = here.bind(4000);
        RdsSocket reader = there.bind(4000);
        Mapping text = owner.map(owner.allocate(4096).memory().asSlice(1000, 64), MapFlag.READ);
        text.memory().setString(0, "Read by cookie");
        Mapping copy = reader.allocate(64);
        reader.send(
            ByteBuffer.allocate(0),
            owner.address(),
            new Rdma().read(text.cookie(), 0, copy, 0, 64).silent());
        reader.flush(Waits.PATIENCE);
        return copy.memory().getString(0);
      }
    }
  }

  private static Layer open(String layer, String device, InetSocketAddress address, int host) {
    DeviceOptions options = DeviceOptions.defaults();
    return switch (layer) {
      case "transport" -> new TransportLayer(Transport.open(device), address);
      case "sdp" -> new SdpLayer(Sdp.on(Devices.named(device, options)), address);
      case "rds" ->
          new RdsLayer(
              RdsNode.open(
                  Fabric.address(0, host),
                  RdsOptions.defaults().device(device, options).carrierPort(address.getPort())),
              address);
      default ->
          new DatLayer(
              Dat20.open(Registry.ofDevices().onDevice(device, options.settings()), device),
              address);
    };
  }

  /** An iWARP card needs the port to be free in TCP. */
  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0)) {
      return socket.getLocalPort();
    }
  }
}
