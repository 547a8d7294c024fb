package dev.verbena.testkit.conformance;

import static dev.verbena.core.Access.REMOTE_READ;
import static dev.verbena.core.Access.REMOTE_WRITE;
import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.SEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.Connection.State;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** The end of a connection, by a call or by the peer's death. */
abstract class DisconnectTests extends Topic {
  @Check
  void eitherEndCanDisconnectAndBothAreFlushed() throws Exception {
    FarEnd.Step flushed =
        end -> {
          assertFlushed(end.awaitEnd(), 1, 2);
          assertEquals(State.DISCONNECTED, end.connection().state());
          assertEquals(Optional.empty(), end.connection().failure());
        };
    for (int who = 1; who <= 3; who++) {
      Connection connection = connect();
      for (int id = 1; id <= 2; id++) {
        near.receive(id, 8);
        far.receive(id, 8);
      }
      Pending<?> there = far.start((who & 2) != 0 ? end -> end.connection().disconnect() : _ -> {});
      if ((who & 1) != 0) {
        connection.disconnect();
      }
      there.join();
      flushed.take(near);
      far.run(flushed);
      connection.disconnect();
    }
  }

  @Check
  void aMessageWhoseSendCompletedSurvivesTheSendersClose() throws Exception {
    assumeTrue(subject.refusalsReachTheRequest(), "Sends complete before the peer has them");
    for (int size : List.of(8, large())) {
      Connection connection = connect();
      RemoteRegion buffer = far.receive(1, size);
      assertTrue(near.work(1).data(near.filled(size, 1)).send());
      near.expect(1, SEND, size);
      connection.close();
      far.run(
          end -> {
            end.awaitEnd().getFirst().assertSucceeded(1, RECEIVE, size);
            Bytes.assertPattern(1, end.memory(buffer));
            assertEquals(Optional.empty(), end.connection().failure());
          });
    }
  }

  @Check
  void everythingCanBePolledByTheTimeTheEndIsAnnounced() throws Exception {
    RemoteRegion source = far.allocate(MIB / 16, REMOTE_READ);
    Region buffer = near.allocate(source.size());
    List<Long> posted = LongStream.range(0, 50).boxed().toList();
    for (int round = scaled(20, 3); round > 0; round--) {
      Connection connection = connect();
      for (long id : posted) {
        assertTrue(
            connection.receive(id, buffer) && connection.work(id).data(buffer).read(source, 0));
      }
      var atTheEnd =
          new Pending<>(
              connection.whenDisconnected().thenApply(ended -> End.drain(ended.completions())),
              near.patience());
      far.run(end -> end.connection().close());
      List<Done> left = atTheEnd.join();
      assertEquals(posted, ids(sends(left)));
      assertEquals(posted, ids(receives(left)));
      assertEquals(List.of(), near.awaitEnd());
    }
  }

  @Check
  void aSendThatWaitsForAReceiveDoesNotHideTheEnd() throws Exception {
    need(Capability.RECEIVER_NOT_READY_RETRY);
    Connection connection = connect();
    assertTrue(near.work(1).data(near.allocate(large())).send());
    far.run(End::assertQuiet);
    connection.close();
    assertEquals(List.of(1L), ids(near.awaitEnd()));
    far.run(end -> assertFlushed(end.awaitEnd()));
  }

  @Check(Place.TWO_PROCESSES)
  void aKilledPeerShowsAsADisconnectWithAllWorkFlushed() throws Exception {
    Connection idle = connect();
    near.receive(1, 8);
    near.receive(2, 8);
    List<Torrent> torrents = new ArrayList<>();
    int size = large() / 8;
    for (Memory memory : List.of(Memory.ALLOCATED, Memory.SHARED_ARENA)) {
      RemoteRegion target =
          far.ask(end -> memory.make(end, size, REMOTE_READ, REMOTE_WRITE).remote());
      Region buffer = near.allocate(size);
      Connection connection = connect((_, options) -> options.sendDepth(4));
      torrents.add(
          new Torrent(
              near,
              connection,
              work ->
                  memory == Memory.ALLOCATED
                      ? work.data(buffer).write(target, 0)
                      : work.data(buffer).read(target, 0)));
    }
    InetSocketAddress address = farAddress();

    far.kill();

    // Well short of the peer timeout: the death itself must be what is noticed.
    assertTrue(idle.awaitDisconnect(near.patience().dividedBy(4)), "The death went unnoticed");
    assertFlushed(End.drain(idle.completions()), 1, 2);
    idle.failure().ifPresent(failure -> assertEquals(Reason.PEER_LOST, failure.reason()));
    for (Torrent torrent : torrents) {
      torrent.join();
    }
    assertFails(Reason.REFUSED, () -> near.device().connect(address, near.options()));
  }
}
