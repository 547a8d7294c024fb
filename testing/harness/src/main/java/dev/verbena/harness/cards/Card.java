package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.CONTEXT;
import static dev.verbena.harness.cards.Abi.DEVICE;
import static dev.verbena.harness.cards.Abi.DEVICE_ATTR;
import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.PORT_ATTR;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One device with one port: its attributes and its addresses. */
final class Card {
  static final int MTU_CODE = 5;
  static final int READS_IN_FLIGHT = 16;
  static final int VECTORS = 4;
  private static final int WINDOW_TYPE_2B = 1 << 24;

  final Fabric fabric;
  final Model model;
  final int index;
  final String name;
  final List<InetAddress> addresses = new ArrayList<>();
  final long device = DEVICE.allocate();

  /** The context that librdmacm keeps for itself, of which programs read only the device. */
  final long managerContext = CONTEXT.allocate();

  final Map<Integer, Key> keys = new HashMap<>();

  Card(Fabric fabric, int index) {
    this.fabric = fabric;
    this.index = index;
    model = fabric.model;
    name = model.prefix + index;
    addresses.addAll(List.of(Fabric.address(index, 1), Fabric.address(index, 2)));
    Native.at(DEVICE.field(device, "name"), 64).setString(0, name);
    DEVICE.set(device, "transport_type", isIwarp() ? 1 : model == Model.EFA ? 4 : 0);
    CONTEXT.set(managerContext, "device", device);
  }

  static long powerOfTwo(long least) {
    return least <= 1 ? 1 : Long.highestOneBit(least - 1) << 1;
  }

  boolean isIwarp() {
    return model == Model.IWARP;
  }

  boolean isInfiniBand() {
    return model == Model.CONNECTX_INFINIBAND;
  }

  int lid() {
    return isInfiniBand() ? 0x0107 + index : 0;
  }

  /**
   * Returns the GID that serves an address: on InfiniBand the port's GUID, whatever the address.
   */
  byte[] gid(InetAddress address) {
    ByteBuffer gid = ByteBuffer.allocate(16);
    return isInfiniBand()
        ? gid.putLong(0xfe80L << 48).putLong(0x0002_c903_00a0_0001L + index).array()
        : gid.putLong(0).putInt(0xffff).put(address.getAddress()).array();
  }

  /** Returns the port's table. On RoCE it starts with a link-local GID, as Linux's does. */
  List<byte[]> gids() {
    if (isInfiniBand()) {
      return List.of(gid(addresses.getFirst()));
    }
    byte[] linkLocal = ByteBuffer.allocate(16).putLong(0xfe80L << 48).putLong(1L + index).array();
    return Stream.concat(Stream.of(linkLocal), addresses.stream().map(this::gid)).toList();
  }

  int gidIndex(byte[] gid) {
    List<byte[]> gids = gids();
    return IntStream.range(0, gids.size())
        .filter(i -> Arrays.equals(gids.get(i), gid))
        .findFirst()
        .orElse(-1);
  }

  void describe(long attributes) {
    Map.ofEntries(
            Map.entry("max_mr_size", -1),
            Map.entry("vendor_id", model.vendor),
            Map.entry("max_qp_wr", model.maxRequests),
            Map.entry("device_cap_flags", isIwarp() ? 0 : WINDOW_TYPE_2B),
            Map.entry("max_sge", model.maxPieces),
            Map.entry("max_sge_rd", isIwarp() ? 1 : model.maxPieces),
            Map.entry("max_cqe", model.maxCompletions),
            Map.entry("max_qp_rd_atom", READS_IN_FLIGHT),
            Map.entry("max_qp_init_rd_atom", READS_IN_FLIGHT),
            Map.entry("atomic_cap", isIwarp() ? 0 : 1),
            Map.entry("max_mw", isIwarp() ? 0 : 1 << 18),
            Map.entry("max_mcast_grp", model.isConnectX() ? 1 << 21 : 0),
            Map.entry("max_srq", isIwarp() ? 0 : 1 << 16),
            Map.entry("max_srq_wr", isIwarp() ? 0 : model.maxRequests - 1),
            Map.entry("max_srq_sge", isIwarp() ? 0 : model.maxPieces),
            Map.entry("phys_port_cnt", 1))
        .forEach((field, value) -> DEVICE_ATTR.set(attributes, field, value));
  }

  void describePort(long port, long attributes) {
    Refusal.unless((byte) port == 1, EINVAL);
    PORT_ATTR.set(attributes, "state", 4);
    PORT_ATTR.set(attributes, "active_mtu", MTU_CODE);
    PORT_ATTR.set(attributes, "gid_tbl_len", 8);
    PORT_ATTR.set(attributes, "max_msg_sz", 1 << 30);
    PORT_ATTR.set(attributes, "lid", lid());
    PORT_ATTR.set(attributes, "link_layer", isInfiniBand() ? 1 : 2);
  }
}
