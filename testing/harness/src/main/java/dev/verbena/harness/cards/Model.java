package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;

import java.util.List;

/** The kinds of card that have a double, with the limits that such a card reports. */
public enum Model {
  /**
   * A ConnectX with two ports, which are two devices. It copies small messages during the poll, and
   * counts its send queue in blocks of 64 bytes.
   */
  CONNECTX_ROCE("mlx5_", 2, 0x02c9, 32_768, 30, 4_194_303),
  /** The same on InfiniBand, with one port. It routes by LID, and its GID is no IP address. */
  CONNECTX_INFINIBAND("mlx5_", 1, 0x02c9, 32_768, 30, 4_194_303),
  /**
   * An iWARP card. A read has one piece, which must allow remote writes. It has no immediate data
   * or atomics, fails a message that finds no receive, and takes the TCP port.
   */
  IWARP("cxgb4_", 1, 0x1425, 8192, 4, 65_518),
  /** A Broadcom card on RoCE, which advertises windows and cannot make one. */
  BROADCOM("bnxt_re", 1, 0x14e4, 65_407, 6, 1_048_575),
  /** Amazon's EFA, which opens and has no reliable connections. */
  EFA("efa_", 1, 0x1d0f, 4096, 2, 32_768);

  final String prefix;
  final int devices;
  final int vendor;
  final int maxRequests;
  final int maxPieces;
  final int maxCompletions;

  Model(
      String prefix, int devices, int vendor, int maxRequests, int maxPieces, int maxCompletions) {
    this.prefix = prefix;
    this.devices = devices;
    this.vendor = vendor;
    this.maxRequests = maxRequests;
    this.maxPieces = maxPieces;
    this.maxCompletions = maxCompletions;
  }

  /** Returns those that the ibverbs device serves. */
  public static List<Model> served() {
    return List.of(CONNECTX_ROCE, CONNECTX_INFINIBAND, IWARP, BROADCOM);
  }

  boolean isConnectX() {
    return this == CONNECTX_ROCE || this == CONNECTX_INFINIBAND;
  }

  /** Returns the bytes that a send queue pins, or refuses one that the provider would. */
  long sendQueueBytes(int requests, int pieces, int inline) {
    // A ConnectX leaves room in each request for the 192 bytes of a window's bind.
    int header = isConnectX() ? 192 : 32;
    int request =
        Math.ceilDiv(header + Math.max(16 * pieces, inline == 0 ? 0 : inline + 4), 64) * 64;
    long bytes = Card.powerOfTwo((long) requests * request);
    Refusal.unless(pieces <= maxPieces && request <= (isConnectX() ? 1024 : 192), EINVAL);
    Refusal.unless((isConnectX() ? bytes / 64 : requests) <= maxRequests, EINVAL);
    return bytes;
  }
}
