package dev.verbena.rds.engine;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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

  Host host() {
    return host;
  }

  ByteRing encodedMap() {
    return encodedMap;
  }

  void unbind(Port port) {
    bound[port.number()] = null;
    wantingRoom.remove(port);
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
