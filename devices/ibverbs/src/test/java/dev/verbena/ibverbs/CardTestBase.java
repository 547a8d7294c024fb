package dev.verbena.ibverbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Access;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.QueuePair;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.harness.Waits;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/** Sets up doubles and devices for a test, and afterwards checks what the cards saw. */
abstract class CardTestBase {
  static final InetAddress HOST = Fabric.address(0, 1);
  static final ConnectionOptions DEFAULTS = ConnectionOptions.defaults();

  Fabric fabric;
  Device device;
  Connection client;
  Connection server;
  private final List<Device> opened = new ArrayList<>();

  @AfterEach
  void nothingWentWrongOrStaysPinned() throws InterruptedException {
    opened.forEach(Device::close);
    fabric.close();
    Waits.until(() -> fabric.lockedBytes() == 0);
  }

  final void open(Model model) {
    fabric = new Fabric(model);
    device = open(0);
  }

  final Device open(int card) {
    opened.add(Device.open(fabric.device(card)));
    return opened.getLast();
  }

  /** Connects the device to itself. Only the client has the options. */
  final void connect(ConnectionOptions options) throws Exception {
    try (Listener listener = device.listen(new InetSocketAddress(HOST, 0))) {
      client = device.newConnection(options);
      Future<Connection> connected = client.connectAsync(listener.address());
      server = listener.accept(DEFAULTS);
      Waits.result(connected);
    }
  }

  final Region holding(String text, Access... access) {
    Region region = device.domain().allocate(16, access);
    region.memory().setString(0, text);
    return region;
  }

  /** Waits for one completion, and returns something of it. */
  static <T> T next(QueuePair queuePair, Function<Completion, T> look) throws InterruptedException {
    List<T> seen = new ArrayList<>();
    assertEquals(
        1, queuePair.completions().await(Waits.PATIENCE, 1, done -> seen.add(look.apply(done))));
    return seen.getFirst();
  }

  static void succeed(QueuePair queuePair, boolean posted) throws InterruptedException {
    assertTrue(posted);
    assertEquals(Optional.empty(), next(queuePair, Completion::failure));
  }

  static void assertFails(Reason reason, String words, Executable call) {
    RdmaException failure = assertThrows(RdmaException.class, call);
    assertEquals(reason, failure.reason(), failure::getMessage);
    assertTrue(failure.getMessage().contains(words), failure::getMessage);
  }
}
