package dev.verbena.rds.engine;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's ports, and its congestion map. */
public final class Ports {
  /** Answers every message with an empty one. */
  public static final int PING = 0;

  /** The source of the pings that nodes send for their own purposes. */
  public static final int PROBE = 1;

  public static final int COUNT = 65536;

  /** The node's side. */
  public interface Host {
    /** Every peer must be sent the map. */
    void mapChanged();

    /** A port that refused a message may take it now. */
    void resume();
  }

  private final Host host;
  private final @Nullable Port[] bound = new Port[COUNT];
  private final CongestionMap map = new CongestionMap();
  private final ByteRing encodedMap = new ByteRing();
  private final List<Port> wantingRoom = new ArrayList<>();

  /** Messages lost to a restart that no flush has reported. Closed ports' are under null. */
  private final Map<@Nullable Port, Map<InetAddress, Integer>> unreported = new HashMap<>();

  public Ports(Host host) {
    this.host = host;
    encodedMap.append(ByteBuffer.allocate(CongestionMap.BYTES), 0, CongestionMap.BYTES);
  }

  public @Nullable Port find(int number) {
    return bound[number];
  }

  public List<Port> all() {
    return Stream.of(bound).filter(Objects::nonNull).map(Objects::requireNonNull).toList();
  }

  /** Binds a free port, which is congested while it holds more than the limit. */
  public Port bind(int number, long limit, Port.Owner owner) {
    Port port = new Port(this, number, limit, owner);
    bound[number] = port;
    return port;
  }

  /** Returns how many messages each restarted peer may have lost, that nobody was told of. */
  public Map<InetAddress, Integer> unreportedLosses() {
    Map<InetAddress, Integer> all = new LinkedHashMap<>();
    unreported
        .values()
        .forEach(each -> each.forEach((peer, count) -> all.merge(peer, count, Integer::sum)));
    return all;
  }

  void lost(Port port, InetAddress peer) {
    lost(bound[port.number()] == port ? port : null, peer, 1);
  }

  private void lost(@Nullable Port port, InetAddress peer, int count) {
    unreported.computeIfAbsent(port, _ -> new HashMap<>()).merge(peer, count, Integer::sum);
  }

  int takeLost(Port port) {
    Map<InetAddress, Integer> losses = unreported.remove(port);
    return losses == null ? 0 : losses.values().stream().mapToInt(Integer::intValue).sum();
  }

  Host host() {
    return host;
  }

  ByteRing encodedMap() {
    return encodedMap;
  }

  void unbind(Port port) {
    bound[port.number()] = null;
    wantingRoom.remove(port);
    Map<InetAddress, Integer> losses = unreported.remove(port);
    if (losses != null) {
      losses.forEach((peer, count) -> lost(null, peer, count));
    }
  }

  void congest(int number, boolean congested) {
    map.set(number, congested);
    map.writeTo(encodedMap);
    host.mapChanged();
  }

  void awaitRoom(Port port) {
    if (!port.wantsRoom) {
      port.wantsRoom = true;
      wantingRoom.add(port);
    }
  }

  /** Tells those whose sends were refused to try again. */
  void offerRoom() {
    while (!wantingRoom.isEmpty()) {
      wantingRoom.removeLast().offerRoom();
    }
  }
}
