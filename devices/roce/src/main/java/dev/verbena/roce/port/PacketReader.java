package dev.verbena.roce.port;

import dev.verbena.linux.Errno;
import dev.verbena.linux.UdpReceiver;
import dev.verbena.linux.UdpSocket;
import dev.verbena.roce.wire.InvariantCrc;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Reads a socket, cuts its messages into packets and checks them. For one thread at a time. */
public final class PacketReader {
  /** Takes each good packet. */
  public interface Handler {
    /** Returns false to have the packet counted as dropped. */
    boolean receive(Packet packet, UdpAddress from);
  }

  private static final int MESSAGES = 8;

  private final UdpReceiver messages = new UdpReceiver(MESSAGES);
  private final Packet packet = new Packet(messages.data());
  private final InvariantCrc crc = new InvariantCrc();
  private final UdpAddress peer = new UdpAddress();
  private final AtomicLong dropped = new AtomicLong();

  // The message that is being cut up.
  private UdpAddress local = new UdpAddress();
  private int count;
  private int message;
  private int segment;
  private int at;
  private int end;
  private int id;

  /** Makes one system call. Returns how many messages it gave, or a negated error number. */
  public int read(int socket, UdpAddress local, Handler handler) {
    int result = fill(socket, local);
    while (next()) {
      if (!handler.receive(packet, peer)) {
        dropped.incrementAndGet();
      }
    }
    return result;
  }

  /** As {@link #read}, but keeps the packets for {@link #next}, in place of any that were left. */
  public int fill(int socket, UdpAddress local) {
    if (this.local != local) {
      this.local = local;
    }
    count = messages.receive(socket);
    message = -1;
    at = end;
    return count;
  }

  /** Moves to the next good packet, or returns false if none is left. */
  public boolean next() {
    while (at < end || nextMessage()) {
      int start = at;
      at += segment;
      // The packets that the sender's kernel cut from one message have the ids 0, 1, 2...
      int likelyId = id++;
      if (packet.parse(start, Math.min(segment, end - start))
          && crc.check(packet, peer, local, packet.queuePair() == Mad.QUEUE_PAIR ? 0 : likelyId)) {
        return true;
      }
      dropped.incrementAndGet();
    }
    return false;
  }

  public Packet packet() {
    return packet;
  }

  /** Returns where the current packet came from. */
  public UdpAddress from() {
    return peer;
  }

  /** Returns where the current packet was sent. */
  public UdpAddress to() {
    return local;
  }

  /** Returns the current packet's TTL, if its socket {@linkplain UdpSocket#keepIpFields says}. */
  public int hopLimit() {
    return messages.hopLimit(message, local.isIpv6());
  }

  /** Returns the current packet's traffic class, on the same terms. */
  public int trafficClass() {
    return messages.trafficClass(message, local.isIpv6());
  }

  /** Returns how many packets were bad or unwanted. Any thread may ask. */
  public long dropped() {
    return dropped.get();
  }

  /** Hands over packets that found no socket. Returns whether there may be more. */
  boolean readBounces(int socket, BiConsumer<UdpAddress, ByteBuffer> handler) {
    int count = messages.receiveErrors(socket);
    for (int i = 0; i < count; i++) {
      if (messages.errno(i) == Errno.ECONNREFUSED
          && messages.length(i) >= Packet.BASE_HEADER_BYTES) {
        setPeer(i);
        handler.accept(
            peer, messages.data().asSlice(messages.offset(i), messages.length(i)).asByteBuffer());
      }
    }
    return count == MESSAGES;
  }

  private boolean nextMessage() {
    if (message + 1 >= count) {
      return false;
    }
    setPeer(++message);
    segment = messages.segment(message);
    packet.setMarked(messages.isMarked(message, local.isIpv6()));
    at = messages.offset(message);
    end = at + messages.length(message);
    id = 0;
    return true;
  }

  private void setPeer(int index) {
    peer.set(messages.addressHigh(index), messages.addressLow(index), messages.port(index));
  }
}
