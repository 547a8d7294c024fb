package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.Listener;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Listeners: their addresses, their backlog and whom they admit. */
abstract class ListenTests extends Topic {
  /** Reserved for documentation by RFC 5737. Nothing is ever sent to it. */
  private static final InetAddress FOREIGN = InetAddress.ofLiteral("203.0.113.77");

  @Check
  void aPortIsTakenWhileItsListenerIsOpenAndFreeAfterwards() throws Exception {
    assumeTrue(
        subject.device().equals(subject.farDevice())
            && subject.address().equals(subject.farAddress()),
        "The two ends have different ports");
    InetSocketAddress address = farAddress();
    assertNotEquals(0, address.getPort());
    assertMentions(
        address.getPort(), assertFails(Reason.ADDRESS_IN_USE, () -> near.device().listen(address)));
    far.run(end -> end.listener().close());
    assertEquals(address, near.device().listen(address).address());
  }

  @Check(Place.ONE_PROCESS)
  void anAddressThatTheDeviceLacksFailsWithThoseThatWouldDo() {
    RdmaException failure =
        assertFails(
            Reason.ADDRESS_UNAVAILABLE,
            () -> near.device().listen(new InetSocketAddress(FOREIGN, 0)));
    assertMentions(FOREIGN.getHostAddress(), failure);
    assertMentions(subject.address().getHostAddress(), failure);
  }

  @Check
  void aWildcardListenerTakesRequestsAtARealAddress() throws Exception {
    int port =
        far.ask(end -> end.keep(end.device().listen(new InetSocketAddress(0))).address().getPort());
    InetSocketAddress address = new InetSocketAddress(subject.farAddress(), port);
    Pending<?> accepted =
        far.start(
            end ->
                assertEquals(
                    address, end.kept(Listener.class).accept(end.options()).localAddress()));
    assertEquals(address, near.device().connect(address, near.options()).remoteAddress());
    accepted.join();
  }

  @Check
  void anEventLoopAcceptsWithoutBlocking() throws Exception {
    far.run(
        end -> {
          assertEquals(Optional.empty(), end.listener().poll());
          end.listener().onReady(end.keep(new Semaphore(0))::release);
          assertTrue(end.listener().arm());
        });
    Pending<Connection> connected = startConnect(near.options());
    far.run(
        end -> {
          assertTrue(
              end.kept(Semaphore.class).tryAcquire(end.patience().toNanos(), TimeUnit.NANOSECONDS));
          assertFalse(end.listener().arm());
          Connection connection = end.device().newConnection(end.options());
          new Pending<>(connection.acceptAsync(end.listener().poll().orElseThrow()), end.patience())
              .join();
        });
    assertEquals(State.CONNECTED, connected.join().state());
  }

  @Check
  void requestsBeyondTheBacklogAreTurnedAway() throws Exception {
    far.run(end -> end.listen(ListenOptions.defaults().backlog(1)));
    Pending<Connection> first = startConnect(near.options());
    awaitQueuedRequest();
    assertTurnedAway(startConnect(near.options()));
    far.run(end -> end.accept(end.options()));
    assertEquals(State.CONNECTED, first.join().state());
  }

  @Check
  void onlyListedPeersMayAsk() throws Exception {
    far.run(end -> end.listen(ListenOptions.defaults().peers(List.of(FOREIGN))));
    assertTurnedAway(startConnect(near.options()));
    InetAddress own = subject.address();
    far.run(
        end -> {
          assertEquals(Optional.empty(), end.listener().poll());
          end.listen(ListenOptions.defaults().peers(List.of(FOREIGN, own)));
        });
    assertEquals(State.CONNECTED, connect().state());
  }

  @Check
  void closingAListenerRefusesWaitingRequestsAndLeavesConnectionsAlone() throws Exception {
    Connection established = connect();
    Pending<Connection> waiting = startConnect(near.options());
    awaitQueuedRequest();
    far.run(end -> end.listener().close());
    assertTurnedAway(waiting);
    near.adopt(established);
    settle();
  }

  @Check
  void aRequestThatWasTakenOutlivesItsListener() throws Exception {
    Pending<Connection> connected = startConnect(near.options());
    far.run(
        end -> {
          ConnectionRequest request = end.request();
          end.listener().close();
          request.accept(end.options());
        });
    connected.join();
    settle();
  }

  @Check
  void manyRequestsAtOnceAreAllServed() throws Exception {
    int count = scaled(50, 8);
    List<Pending<Connection>> attempts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      attempts.add(startConnect(near.options().privateData(new byte[] {(byte) i})));
    }
    far.run(
        end -> {
          for (int i = 0; i < count; i++) {
            ConnectionRequest request = end.request();
            request.accept(end.options().privateData(Arrays.copyOf(request.privateData(), 1)));
          }
        });
    for (int i = 0; i < count; i++) {
      assertEquals((byte) i, attempts.get(i).join().privateData()[0]);
    }
  }

  private void awaitQueuedRequest() throws Exception {
    far.run(
        end -> {
          end.listener().onReady(() -> {});
          end.until("a request waits", () -> !end.listener().arm());
        });
  }

  /** Not every wire can tell a listener's refusal from a program's rejection. */
  private static void assertTurnedAway(Pending<Connection> attempt) {
    RdmaException failure = assertThrows(RdmaException.class, attempt::join);
    assertTrue(
        failure.reason() == Reason.REFUSED || failure.reason() == Reason.REJECTED,
        failure::getMessage);
  }
}
