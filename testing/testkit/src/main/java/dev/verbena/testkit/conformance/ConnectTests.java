package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Operation.READ;
import static dev.verbena.core.Operation.RECEIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Limit;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Connecting, accepting and rejecting. */
abstract class ConnectTests extends Topic {
  @Check
  void bothEndsLearnEachOthersAddress() throws Exception {
    Connection connection = connect();
    assertEquals(State.CONNECTED, connection.state());
    assertEquals(Optional.empty(), connection.failure());
    assertSame(near.device().domain(), connection.domain());
    InetSocketAddress local = connection.localAddress();
    InetSocketAddress remote = connection.remoteAddress();
    assertEquals(farAddress(), remote);
    assertEquals(subject.address(), local.getAddress());
    far.run(
        end -> {
          assertEquals(State.CONNECTED, end.connection().state());
          assertEquals(local, end.connection().remoteAddress());
          assertEquals(remote, end.connection().localAddress());
        });
  }

  @Check
  void privateDataGoesBothWaysUpToItsLimits() throws Exception {
    int mostOut = upTo(4096, Limit.CONNECT_PRIVATE_DATA);
    int mostBack = upTo(4096, Limit.ACCEPT_PRIVATE_DATA);
    for (int most : List.of(0, 1, 4096)) {
      byte[] out = Bytes.array(1, Math.min(most, mostOut));
      byte[] back = Bytes.array(2, Math.min(most, mostBack));
      Pending<Connection> connected = startConnect(near.options().privateData(out));
      far.run(
          end -> {
            try (ConnectionRequest request = end.request()) {
              Bytes.assertPadded(out, request.privateData());
              assertEquals(end.listener().address(), request.localAddress());
              assertEquals(
                  ConnectionOptions.IP_SERVICE_PREFIX + request.localAddress().getPort(),
                  request.serviceId());
              Connection accepted = request.accept(end.options().privateData(back));
              Bytes.assertPadded(out, accepted.privateData());
              assertEquals(request.remoteAddress(), accepted.remoteAddress());
            }
          });
      Bytes.assertPadded(back, connected.join().privateData());
    }
  }

  @Check
  void tooMuchPrivateDataInAnAnswerLeavesTheRequestOpen() throws Exception {
    Pending<Connection> connected = startConnect(near.options());
    far.run(
        end -> {
          ConnectionRequest request = end.request();
          byte[] acceptance =
              new byte[Math.toIntExact(end.device().limit(Limit.ACCEPT_PRIVATE_DATA) + 1)];
          byte[] rejection =
              new byte[Math.toIntExact(end.device().limit(Limit.REJECT_PRIVATE_DATA) + 1)];
          assertFails(
              Reason.LIMIT_EXCEEDED, () -> request.accept(end.options().privateData(acceptance)));
          assertFails(Reason.LIMIT_EXCEEDED, () -> request.reject(rejection));
          request.accept(end.options());
        });
    assertEquals(State.CONNECTED, connected.join().state());
  }

  @Check
  void aRejectionCarriesItsPrivateData() throws Exception {
    byte[] why = Bytes.array(1, upTo(4096, Limit.REJECT_PRIVATE_DATA));
    InetSocketAddress address = farAddress();
    Pending<?> rejected =
        far.start(
            end -> {
              ConnectionRequest request = end.request();
              request.reject(why);
              assertThrows(IllegalStateException.class, () -> request.accept(end.options()));
            });
    RdmaException failure =
        assertFails(Reason.REJECTED, () -> near.device().connect(address, near.options()));
    Bytes.assertPadded(why, failure.privateData());
    assertMentions(address.getPort(), failure);
    rejected.join();
    connect();
  }

  @Check
  void closingARequestRejectsItAndFlushesTheConnectorsReceives() throws Exception {
    Connection connection = near.adopt(near.device().newConnection(near.options()));
    near.receive(1, 8);
    Pending<Connection> connected =
        new Pending<>(connection.connectAsync(farAddress()), near.patience());
    far.run(end -> end.request().close());
    assertFails(Reason.REJECTED, connected::join);
    assertFlushed(near.awaitEnd(), 1);
    assertEquals(Reason.REJECTED, connection.failure().orElseThrow().reason());
  }

  @Check
  void connectingWhereNobodyListensFailsWithTheAddress() throws Exception {
    InetSocketAddress address = farAddress();
    far.run(end -> end.listener().close());
    RdmaException failure =
        assertFails(Reason.REFUSED, () -> near.device().connect(address, near.options()));
    assertMentions(address.getAddress().getHostAddress(), failure);
    assertMentions(address.getPort(), failure);
  }

  @Check
  void connectingToAProgramThatNeverAnswersTimesOutWithTheAddress() throws Exception {
    InetSocketAddress address = farAddress();
    ConnectionOptions hasty = near.options().timeout(Duration.ofMillis(100));
    assertMentions(
        address.getPort(),
        assertFails(Reason.TIMED_OUT, () -> near.device().connect(address, hasty)));
    assertMentions(address.getPort(), assertFails(Reason.TIMED_OUT, startConnect(hasty)::join));
    assertEquals(State.DISCONNECTED, near.connection().state());
  }

  @Check(Place.ONE_PROCESS)
  void aNameWithNoAddressFailsWithTheName() {
    InetSocketAddress nowhere = InetSocketAddress.createUnresolved("nowhere.invalid", 1);
    assertMentions(
        "nowhere.invalid", assertFails(Reason.UNREACHABLE, () -> near.device().connect(nowhere)));
    assertMentions(
        "nowhere.invalid",
        assertFails(Reason.ADDRESS_UNAVAILABLE, () -> near.device().listen(nowhere)));
  }

  @Check
  void acceptingAPeerThatHasGoneFailsOrEndsAtOnce() throws Exception {
    Pending<Connection> connected = startConnect(near.options());
    far.run(end -> end.keep(end.request()));
    assertEquals(State.CONNECTING, near.connection().state());
    near.connection().close();
    assertFails(Reason.CLOSED, connected::join);
    far.run(
        end -> {
          Connection connection =
              end.adopt(
                  end.device().newConnection(end.options().timeout(end.patience().dividedBy(10))));
          end.receive(1, 8);
          // The acceptance may leave before the news arrives, so either outcome will do.
          var _ = connection.acceptAsync(end.kept(ConnectionRequest.class));
          assertFlushed(end.awaitEnd(), 1);
        });
  }

  @Check
  void receivesPostedBeforeSetupTakeTheFirstMessages() throws Exception {
    ConnectionOptions options = near.options().receiverNotReadyRetries(0);
    Connection connection = near.adopt(near.device().newConnection(options));
    assertEquals(State.NEW, connection.state());
    near.receive(1, 8);
    InetSocketAddress address = farAddress();
    Pending<?> served =
        far.start(
            end -> {
              Connection accepting =
                  end.adopt(end.device().newConnection(end.options().receiverNotReadyRetries(0)));
              end.receive(2, 8);
              assertSame(
                  accepting,
                  new Pending<>(accepting.acceptAsync(end.request()), end.patience()).join());
              end.expect(2, RECEIVE, 0);
              assertTrue(end.work(3).send());
            });
    connection.connect(address);
    assertTrue(near.work(4).unsignalled().send());
    near.expect(1, RECEIVE, 0);
    served.join();
  }

  @Check
  void theAcceptingEndMaySendFirst() throws Exception {
    assumeFalse(subject.connectorSendsFirst(), "The device needs the connecting end to send first");
    Connection connection = near.adopt(near.device().newConnection(near.options()));
    near.receive(1, 8);
    InetSocketAddress address = farAddress();
    Pending<?> served = far.start(end -> assertTrue(end.accept(end.options()).work(1).send()));
    connection.connect(address);
    near.expect(1, RECEIVE, 0);
    served.join();
  }

  @Check(Place.ONE_PROCESS)
  void aDeviceConnectsToItselfFromOneThread() throws Exception {
    near.connectToItself();
    Region source = near.filled(large(), 1, REMOTE_READ);
    Region buffer = near.allocate(large());
    assertTrue(near.work(1).data(buffer).read(source.remote(), 0));
    near.expect(1, READ, large());
    Bytes.assertPattern(1, buffer.memory());
  }

  @Check
  void aChosenLocalAddressIsWhatThePeerSees() throws Exception {
    // The far end listens first, or it could be given the port that is freed here.
    var _ = farAddress();
    InetSocketAddress chosen = near.listener().address();
    near.listener().close();
    Connection connection = connect((_, options) -> options.localAddress(chosen), Tuning.NONE);
    assertEquals(chosen, connection.localAddress());
    assertEquals(chosen, far.ask(end -> end.connection().remoteAddress()));
  }

  @Check
  void aServicePrefixIsASpaceOfItsOwn() throws Exception {
    need(Capability.SERVICE_IDS);
    long prefix = 0x10000;
    InetSocketAddress address =
        far.ask(end -> end.listen(ListenOptions.defaults().servicePrefix(prefix)).address());
    assertFails(Reason.REFUSED, () -> near.device().connect(address, near.options()));
    byte[] hello = Bytes.array(1, 40);
    Pending<Connection> connected =
        startConnect(near.options().servicePrefix(prefix).privateData(hello));
    far.run(
        end -> {
          ConnectionRequest request = end.request();
          assertEquals(prefix + address.getPort(), request.serviceId());
          Bytes.assertPadded(hello, request.privateData());
          request.accept(end.options());
        });
    assertEquals(State.CONNECTED, connected.join().state());
  }
}
