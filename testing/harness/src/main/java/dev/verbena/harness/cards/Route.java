package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.AH_ATTR;
import static dev.verbena.harness.cards.Abi.EINVAL;

import java.nio.ByteBuffer;

/** A copy of an {@code ibv_ah_attr}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Route(
    boolean global,
    byte[] source,
    byte[] gid,
    int lid,
    int serviceLevel,
    int trafficClass,
    int hopLimit) {
  /** An address handle. */
  static final class Ah extends Resource {
    final Route route;

    Ah(Context.Pd pd, Route route) {
      super(pd.fabric, 24, 0, pd);
      this.route = route;
    }
  }

  static Route read(Card card, long attributes) {
    boolean global = AH_ATTR.get(attributes, "is_global") != 0;
    int index = AH_ATTR.getInt(attributes, "sgid_index");
    int lid = AH_ATTR.getInt(attributes, "dlid");
    Refusal.unless(AH_ATTR.get(attributes, "port_num") == 1 && index < card.gids().size(), EINVAL);
    Refusal.unless(card.isInfiniBand() ? lid != 0 : global, EINVAL);
    Route route =
        new Route(
            global,
            card.gids().get(index),
            Native.read(AH_ATTR.field(attributes, "dgid"), 16),
            lid,
            AH_ATTR.getInt(attributes, "sl"),
            AH_ATTR.getInt(attributes, "traffic_class"),
            AH_ATTR.getInt(attributes, "hop_limit"));
    // RoCE cannot send from an IPv6 address to an IPv4 one.
    Refusal.unless(card.isInfiniBand() || route.source[0] == route.gid[0], EINVAL);
    card.fabric.note("sl", route.serviceLevel);
    card.fabric.note("traffic_class", route.trafficClass);
    return route;
  }

  boolean leadsTo(Card card) {
    return lid == card.lid() && (!global || card.gidIndex(gid) >= 0);
  }

  /** Returns the 40 bytes that a receiver finds before a datagram. */
  byte[] header(boolean infiniBand) {
    ByteBuffer header = ByteBuffer.allocate(40);
    if (infiniBand) {
      header.putInt(6 << 28 | trafficClass << 20).putShort((short) 0).put((byte) 0x1b);
      return header.put((byte) hopLimit).put(source).put(gid).array();
    }
    header.position(20).put((byte) 0x45).put((byte) trafficClass).position(28);
    return header
        .put((byte) hopLimit)
        .put((byte) 17)
        .putShort((short) 0)
        .put(source, 12, 4)
        .put(gid, 12, 4)
        .array();
  }
}
