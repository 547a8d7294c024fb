package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_ATOMIC;
import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Access.ZERO_BASED;
import static dev.verbena.core.Operation.RECEIVE;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.Domain;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.core.Work;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.function.Executable;

/**
 * A device says what it can do. Asking for more, or making a mistake, fails at the call in words.
 */
abstract class LimitTests extends Topic {
  @Check(Place.ONE_PROCESS)
  void theDeviceIsListedAndItsNameOpensIt() {
    String name = near.device().name();
    DeviceInfo info =
        Device.list().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    assertEquals(Optional.empty(), info.failure());
    assertFalse(info.description().isBlank());
    assertTrue(info.addresses().contains(subject.address()), () -> "It lists " + info.addresses());
    try (Device again = Device.open(name, subject.options())) {
      assertEquals(name, again.name());
    }
    assertMentions(
        "no-such-setting",
        assertThrows(
            IllegalArgumentException.class,
            () -> Device.open(name, subject.options().setting("no-such-setting", "1"))));
  }

  @Check(Place.ONE_PROCESS)
  void eachCapabilityIsGrantedOrRefusedInWords() throws Exception {
    Connection connection = connect();
    Device device = near.device();
    Region region = near.allocate(8);
    far.receive(1, 8);
    Map<Capability, Executable> uses =
        Map.of(
            Capability.ATOMICS, () -> near.allocate(8, REMOTE_ATOMIC),
            Capability.IMMEDIATE_DATA, () -> connection.work(1).sendWithImmediate(1),
            Capability.WINDOWS, () -> connection.bind(region, 0, 8, REMOTE_READ),
            Capability.ZERO_BASED_ADDRESSING, () -> near.allocate(8, ZERO_BASED),
            Capability.SHARED_RECEIVE_QUEUES, () -> device.domain().newSharedReceiveQueue(1, 1),
            Capability.SERVICE_IDS,
                () -> near.listen(ListenOptions.defaults().servicePrefix(0x10000)));
    uses.forEach(
        (capability, use) -> {
          if (device.supports(capability)) {
            assertDoesNotThrow(use, capability::name);
          } else {
            assertMentions(device.name(), assertFails(Reason.UNSUPPORTED, use));
          }
        });
  }

  @Check
  void anEarlySendWaitsOrEndsTheConnectionAsTheDeviceSays() throws Exception {
    connect();
    assertTrue(near.work(1).send());
    if (has(Capability.RECEIVER_NOT_READY_RETRY)) {
      assertFalse(near.connection().awaitDisconnect(MOMENT));
    } else {
      assertEquals(List.of(1L), ids(near.awaitEnd()));
    }
  }

  @Check(Place.ONE_PROCESS)
  void oneMoreThanALimitIsRefusedByName() throws Exception {
    Device device = near.device();
    ConnectionOptions options = near.options();
    InetSocketAddress address = farAddress();
    assertLimited(Limit.QUEUE_DEPTH, more -> device.newConnection(options.sendDepth(more)));
    assertLimited(Limit.QUEUE_DEPTH, more -> device.newConnection(options.receiveDepth(more)));
    assertLimited(Limit.PIECES, more -> device.newConnection(options.maxPieces(more)));
    assertLimited(
        Limit.INLINE_SIZE, more -> device.newConnection(options.maxInline(more == 64 ? 65 : more)));
    assertLimited(Limit.COMPLETION_QUEUE_CAPACITY, device::newCompletionQueue);
    assertLimited(
        Limit.CONNECT_PRIVATE_DATA,
        more ->
            new Pending<>(
                device.newConnection(options.privateData(new byte[more])).connectAsync(address),
                MOMENT));
  }

  @Check
  void theStatedLimitsOnPiecesAndInlineDataCanBeUsed() throws Exception {
    int pieces = upTo(64, Limit.PIECES);
    int inline = upTo(4096, Limit.INLINE_SIZE);
    connect((_, options) -> options.maxPieces(pieces).maxInline(inline));
    Region source = near.filled(3L * pieces, 1);
    RemoteRegion gathered = far.receive(1, source.size());
    RemoteRegion copied = far.receive(2, inline + 1);
    Work work = near.work(1);
    for (long piece = 0; piece < pieces; piece++) {
      work = work.data(source, 3 * piece, 3);
    }
    assertTrue(work.send());
    assertTrue(near.work(2).inline(Bytes.pattern(2, inline), 0, inline).send());
    far.run(
        end -> {
          end.expect(1, RECEIVE, gathered.size());
          end.expect(2, RECEIVE, inline);
          Bytes.assertPattern(1, end.memory(gathered));
          Bytes.assertOnly(2, end.memory(copied), 0, inline);
        });
  }

  @Check(Place.ONE_PROCESS)
  void aMistakeThatShowsAtTheCallThrowsAndPostsNothing() throws Exception {
    Connection connection = connect();
    Region region = near.allocate(100);
    Region foreign = near.device().newDomain().allocate(8);
    Region readOnly = near.device().domain().register(Memory.arena(near).allocate(8).asReadOnly());
    RemoteRegion target = far.allocate(100, REMOTE_READ, REMOTE_WRITE);
    assertThrows(
        IndexOutOfBoundsException.class, () -> connection.work(1).data(region, 99, 2).send());
    assertThrows(
        IndexOutOfBoundsException.class, () -> connection.work(1).data(region, -1, 1).send());
    assertThrows(
        IndexOutOfBoundsException.class, () -> connection.receive(1, region, 1, Long.MAX_VALUE));
    List<Executable> mistakes =
        List.of(
            () -> connection.work(1).data(foreign).send(),
            () -> connection.work(1).data(region).data(region).send(),
            () -> connection.work(1).inline(region.memory(), 0, 100).send(),
            () -> connection.work(1).inline(region.memory(), 0, 0).read(target, 0),
            () -> connection.work(1).data(readOnly).read(target, 0),
            () -> connection.receive(1, readOnly),
            () -> connection.receive(1, foreign));
    mistakes.forEach(mistake -> assertThrows(IllegalArgumentException.class, mistake));
    assertThrows(
        IllegalStateException.class,
        () -> near.device().newConnection(near.options()).work(1).send());
    assertThrows(IllegalStateException.class, () -> connection.connect(connection.remoteAddress()));
    settle();
  }

  @Check(Place.ONE_PROCESS)
  void inlineDataFromFreedMemoryThrowsAndPostsNothing() throws Exception {
    assumeTrue(near.device().limit(Limit.INLINE_SIZE) >= 8, "The device takes no inline data");
    connect();
    Region freed = near.allocate(8);
    freed.close();
    assertThrows(
        IllegalStateException.class, () -> near.work(1).inline(freed.memory(), 0, 8).send());
    settle();
  }

  @Check(Place.ONE_PROCESS)
  void memoryThatADeviceCannotUseIsRefused() {
    Domain domain = near.device().domain();
    try (Arena confined = Arena.ofConfined()) {
      List<Executable> mistakes =
          List.of(
              () -> domain.allocate(0),
              () -> domain.register(ByteBuffer.allocate(8)),
              () -> domain.register(confined.allocate(8)),
              () -> domain.register(Memory.arena(near).allocate(8).asReadOnly(), REMOTE_WRITE));
      mistakes.forEach(mistake -> assertThrows(IllegalArgumentException.class, mistake));
    }
    assertFails(Reason.LIMIT_EXCEEDED, () -> domain.allocate(1L << 62));
  }

  private void assertLimited(Limit limit, IntFunction<Object> ask) {
    long most = near.device().limit(limit);
    if (most < Integer.MAX_VALUE) {
      assertMentions(
          limit,
          assertFails(Reason.LIMIT_EXCEEDED, () -> assertNotNull(ask.apply((int) most + 1))));
    }
  }
}
