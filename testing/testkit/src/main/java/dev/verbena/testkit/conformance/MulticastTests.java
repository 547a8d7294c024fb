package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.verbena.core.Capability;
import dev.verbena.core.DatagramEndpoint;
import dev.verbena.core.Destination;
import dev.verbena.core.Gid;
import dev.verbena.core.Membership;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.RouteHeader;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Multicast. The groups are local in scope, and picked at random so that runs keep apart. */
abstract class MulticastTests extends Topic {
  /** More than Linux lets one socket join. */
  private static final int MANY = 24;

  @Check
  void everySubscriberGetsEveryMessageOnce() throws Exception {
    InetAddress group = group();
    far.run(end -> Station.at(end).post(4).endpoint().join(group));
    List<Station> subscribers = List.of(Station.at(near).post(4), Station.at(near).post(4));
    for (Station subscriber : subscribers) {
      assertFalse(subscriber.endpoint().join(group).isSendOnly());
    }
    Station sender = Station.at(near);
    Membership feed = sender.endpoint().joinToSend(group);
    assertEquals(group, feed.address());
    assertEquals(Destination.MULTICAST_QUEUE_PAIR, feed.queuePair());
    int mtu = sender.endpoint().maxMessage();
    for (int size : new int[] {0, 64, mtu}) {
      sender.send(feed, size, size);
      far.run(end -> Station.of(end).expect(size, size));
      for (Station subscriber : subscribers) {
        subscriber.expect(size, size);
      }
    }
    far.run(end -> Station.of(end).assertQuiet());
    subscribers.getFirst().assertQuiet();
  }

  @Check
  void theRouteHeaderHasTheGroupTheTtlAndTheTrafficClass() throws Exception {
    InetAddress group = group();
    Station subscriber = Station.at(near).post(1);
    subscriber.endpoint().join(group);
    Station.Card sender =
        far.ask(
            end -> {
              Station station = Station.at(end, options -> options.hopLimit(2).trafficClass(0xb8));
              station.send(station.endpoint().joinToSend(group), 1, 8);
              return station.card();
            });
    subscriber.expect(
        1,
        8,
        (received, buffer) -> {
          assertEquals(sender.number(), received.sourceQueuePair());
          assertTrue(RouteHeader.isFrom(buffer, 0, Gid.of(sender.address())));
          assertTrue(RouteHeader.isTo(buffer, 0, Gid.of(group)));
          assertEquals(2, RouteHeader.hopLimit(buffer, 0));
          assertEquals(0xb8, RouteHeader.trafficClass(buffer, 0) & 0xfc);
        });
  }

  @Check(Place.ONE_PROCESS)
  void aSendOnlyMemberReceivesNothing() throws Exception {
    InetAddress group = group();
    Station witness = Station.at(near).post(1);
    witness.endpoint().join(group);
    Station sender = Station.at(near).post(1);
    Membership feed = sender.endpoint().joinToSend(group);
    assertTrue(feed.isSendOnly());
    sender.send(feed, 1, 8);
    witness.expect(1, 8);
    sender.assertQuiet();
  }

  @Check(Place.ONE_PROCESS)
  void aMemberHearsItselfUnlessLoopbackIsOff() throws Exception {
    InetAddress group = group();
    Station hearing = Station.at(near).post(2);
    Station deaf = Station.at(near, options -> options.multicastLoopback(false)).post(2);
    Membership first = hearing.endpoint().join(group);
    deaf.send(deaf.endpoint().join(group), 1, 8);
    hearing.expect(1, 8);
    hearing.send(first, 2, 8);
    hearing.expect(2, 8);
    deaf.expect(2, 8);
  }

  @Check(Place.ONE_PROCESS)
  void leavingEndsOneMembersMessagesUntilItJoinsAgain() throws Exception {
    InetAddress group = group();
    Station staying = Station.at(near).post(2);
    Station leaving = Station.at(near).post(2);
    Membership feed = staying.endpoint().join(group);
    Membership left = leaving.endpoint().join(group);
    left.close();
    left.close();
    assertFails(Reason.CLOSED, () -> leaving.endpoint().work(1).send(left));
    staying.send(feed, 1, 8);
    staying.expect(1, 8);
    leaving.endpoint().join(group);
    staying.send(feed, 2, 8);
    leaving.expect(2, 8);
  }

  @Check
  void oneEndpointTellsManyGroupsApart() throws Exception {
    List<InetAddress> groups = groups(MANY + 1);
    Station subscriber = Station.at(near).post(MANY + 1);
    for (InetAddress group : groups.subList(1, MANY + 1)) {
      subscriber.endpoint().join(group);
    }
    far.run(
        end -> {
          Station sender = Station.at(end);
          for (int i = 0; i <= MANY; i++) {
            sender.send(sender.endpoint().joinToSend(groups.get(i)), i, 8);
          }
        });
    List<InetAddress> missing = new ArrayList<>(groups);
    for (int i = 0; i < MANY; i++) {
      subscriber.next(
          (received, buffer) -> {
            InetAddress group = RouteHeader.destination(buffer, 0).address();
            assertEquals(groups.get(received.immediate()), group);
            assertTrue(missing.remove(group));
          });
    }
    assertEquals(groups.subList(0, 1), missing, "the group that was not joined");
  }

  @Check(Place.ONE_PROCESS)
  void aJoinThatCannotWorkIsRefusedInWords() throws Exception {
    InetAddress group = group();
    DatagramEndpoint endpoint = Station.at(near).endpoint();
    assertMentions(
        "is a unicast address",
        assertThrows(IllegalArgumentException.class, () -> endpoint.join(subject.farAddress())));
    InetAddress otherKind =
        InetAddress.ofLiteral(group instanceof Inet6Address ? "239.255.0.1" : "ff15::1");
    assertMentions("IPv6", assertFails(Reason.UNREACHABLE, () -> endpoint.joinToSend(otherKind)));
    endpoint.join(group);
    assertMentions(
        "already", assertThrows(IllegalStateException.class, () -> endpoint.join(group)));
    endpoint.close();
    assertFails(Reason.CLOSED, () -> endpoint.joinToSend(group));
  }

  private InetAddress group() throws Exception {
    return groups(1).getFirst();
  }

  /** Skips the test unless both ends have multicast, and picks groups. */
  private List<InetAddress> groups(int count) throws Exception {
    need(Capability.MULTICAST);
    boolean ipv6 = subject.address() instanceof Inet6Address;
    assumeFalse(ipv6 && subject.address().isLoopbackAddress(), "Loopback has no IPv6 groups");
    int block = ThreadLocalRandom.current().nextInt(250);
    int first = ThreadLocalRandom.current().nextInt(1, 250 - count);
    List<InetAddress> groups = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      groups.add(
          InetAddress.ofLiteral(
              (ipv6 ? "ff15::" + block + ":" : "239.255." + block + ".") + (first + i)));
    }
    return groups;
  }
}
