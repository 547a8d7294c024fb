package dev.verbena.roce.cm;

import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The layouts of the connection manager's messages (IBTA volume 1, 12.6.5 to 12.6.10). */
final class Messages {
  static final int REQUEST = 0x10;
  static final int RECEIPT = 0x11;
  static final int REJECT = 0x12;
  static final int REPLY = 0x13;
  static final int READY = 0x14;
  static final int DISCONNECT = 0x15;
  static final int DISCONNECTED = 0x16;

  // Which message a rejection is about.
  static final int ABOUT_REQUEST = 0;
  static final int ABOUT_REPLY = 1;
  static final int ABOUT_NOTHING = 2;

  // A time t stands for 4.096 microseconds times 2 to the power of t.
  private static final int RESPONSE_TIME = 18;
  private static final int SERVICE_TIME = 24;
  private static final int ACK_DELAY = 15;

  private static final long TIME_UNIT_NS = 4096;
  private static final int LONGEST_TIME = 31;

  /** Set in the queue key, which a reliable connection does not use, by an end that has them. */
  private static final int SELECTIVE_ACKS = 1 << 16;

  private static final int MOST_RETRIES = 7;
  private static final int MOST_MESSAGE_RETRIES = 15;
  private static final int HOP_LIMIT = 64;
  private static final int MTU_UNIT = 128;

  private Messages() {}

  /** Starts any message: each begins with the sender's id for the exchange, and the receiver's. */
  static Mad of(int attribute, long transaction, int senderId, int receiverId) {
    Mad mad = new Mad(attribute, transaction);
    mad.body().putInt(0, senderId).putInt(4, receiverId);
    return mad;
  }

  static int senderId(Mad mad) {
    return mad.body().getInt(0);
  }

  static int receiverId(Mad mad) {
    return mad.body().getInt(4);
  }

  /** Returns the sender's GUID, from a request or a reply. */
  static long guid(Mad mad) {
    return mad.body().getLong(mad.attribute() == REQUEST ? 16 : 28);
  }

  /** Returns whether the verbena end that sent a request or a reply resends selectively. */
  static boolean offersSelectiveAcks(Mad mad) {
    return (mad.body().getInt(mad.attribute() == REQUEST ? 28 : 8) & SELECTIVE_ACKS) != 0;
  }

  static Mad writeRequest(Mad mad, Request request, long guid, UdpAddress from, UdpAddress to) {
    Offer offer = request.offer();
    int mtuCode = Integer.numberOfTrailingZeros(request.mtu() / MTU_UNIT);
    mad.body()
        .putLong(8, request.serviceId())
        .putLong(16, guid)
        .putInt(28, SELECTIVE_ACKS | request.sourcePort())
        .putInt(32, offer.queuePair() << 8 | offer.readsIn())
        .putInt(36, offer.readsOut())
        .putInt(40, RESPONSE_TIME << 3)
        .putInt(44, offer.firstIn() << 8 | RESPONSE_TIME << 3 | MOST_RETRIES)
        // The default partition, and the permissive local ids.
        .putShort(48, (short) -1)
        .put(50, (byte) (mtuCode << 4 | MOST_RETRIES))
        .put(51, (byte) (MOST_MESSAGE_RETRIES << 4))
        .putInt(52, -1)
        .put(56, from.gid())
        .put(72, to.gid())
        .put(92, (byte) request.path().trafficClass())
        .put(93, (byte) HOP_LIMIT)
        .put(94, (byte) (request.path().serviceLevel() << 4))
        .put(95, (byte) (timeCode(request.path().ackTimeoutNs()) << 3))
        .put(140, offer.privateData());
    return mad;
  }

  static boolean asksForReliableConnection(Mad request) {
    return (request.body().get(43) & 0x06) == 0 && (request.body().get(51) & 0x07) == 0;
  }

  static boolean isValidMtu(int mtu) {
    return mtu > MTU_UNIT && mtu <= Packet.MAX_PAYLOAD;
  }

  static Request readRequest(Mad mad) {
    ByteBuffer body = mad.body();
    Offer offer =
        new Offer(
            body.getInt(32) >>> 8,
            body.getInt(44) >>> 8,
            Byte.toUnsignedInt(body.get(35)),
            Byte.toUnsignedInt(body.get(39)),
            rest(body, 140));
    int mtu = MTU_UNIT << (Byte.toUnsignedInt(body.get(50)) >> 4);
    Path path =
        new Path(
            Byte.toUnsignedInt(body.get(92)),
            Byte.toUnsignedInt(body.get(94)) >> 4,
            TIME_UNIT_NS << (Byte.toUnsignedInt(body.get(95)) >> 3));
    return new Request(body.getLong(8), mtu, Short.toUnsignedInt(body.getShort(30)), path, offer);
  }

  static Mad writeReply(Mad mad, Offer offer, long guid) {
    mad.body()
        .putInt(8, SELECTIVE_ACKS)
        .putInt(12, offer.queuePair() << 8)
        .putInt(20, offer.firstIn() << 8)
        .put(24, (byte) offer.readsIn())
        .put(25, (byte) offer.readsOut())
        .put(26, (byte) (ACK_DELAY << 3))
        .put(27, (byte) (MOST_RETRIES << 5))
        .putLong(28, guid)
        .put(36, offer.privateData());
    return mad;
  }

  static Offer readReply(Mad mad) {
    ByteBuffer body = mad.body();
    return new Offer(
        body.getInt(12) >>> 8,
        body.getInt(20) >>> 8,
        Byte.toUnsignedInt(body.get(24)),
        Byte.toUnsignedInt(body.get(25)),
        rest(body, 36));
  }

  /** Fills in the receipt of a request, which asks its sender for a minute's wait. */
  static Mad writeReceipt(Mad mad) {
    mad.body().put(9, (byte) (SERVICE_TIME << 3));
    return mad;
  }

  static Mad writeRejection(Mad mad, int about, Rejection rejection, long guid) {
    ByteBuffer body = mad.body();
    body.put(8, (byte) (about << 6)).putShort(10, (short) rejection.reason());
    if (rejection.reason() == Rejection.GAVE_UP) {
      // The sender may not know the receiver's id, and so is found by its own and its GUID.
      body.put(9, (byte) (Long.BYTES << 1)).putLong(12, guid);
    }
    body.put(84, rejection.privateData());
    return mad;
  }

  static Rejection readRejection(Mad mad) {
    return new Rejection(Short.toUnsignedInt(mad.body().getShort(10)), rest(mad.body(), 84));
  }

  static long guidOfRejecter(Mad rejection) {
    return rejection.body().getLong(12);
  }

  static Mad writeDisconnect(Mad mad, int receiverQueuePair, byte[] privateData) {
    mad.body().putInt(8, receiverQueuePair << 8).put(12, privateData);
    return mad;
  }

  static int queuePairToDisconnect(Mad mad) {
    return mad.body().getInt(8) >>> 8;
  }

  static byte[] readDisconnect(Mad mad) {
    return rest(mad.body(), 12);
  }

  /** Rounds a time up to its code. The code 0 would mean for ever. */
  private static int timeCode(long timeNs) {
    int code = Long.SIZE - Long.numberOfLeadingZeros(Math.ceilDiv(timeNs, TIME_UNIT_NS) - 1);
    return Math.clamp(code, 1, LONGEST_TIME);
  }

  private static byte[] rest(ByteBuffer body, int from) {
    int start = body.arrayOffset();
    return Arrays.copyOfRange(body.array(), start + from, start + body.limit());
  }
}
