package dev.verbena.roce.port;

import dev.verbena.linux.Errno;
import dev.verbena.linux.UdpReceiver;
import dev.verbena.roce.wire.InvariantCrc;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** Reads a socket, cuts its messages into packets and checks them. For one thread at a time. */
public final class Inbox {
  /** Takes each good packet. */
  public interface Handler {
    /** Returns false to have the packet counted as dropped. */
    boolean receive(Packet packet, UdpAddress from);
  }

  private static final int MESSAGES = 8;

  private final int socket;
  private final UdpAddress local;
  private final UdpReceiver messages = new UdpReceiver(MESSAGES);
  private final Packet packet = new Packet(messages.data());
  private final InvariantCrc crc = new InvariantCrc();
  private final UdpAddress peer = new UdpAddress();
  private final AtomicLong dropped = new AtomicLong();

  /** Takes a socket and the address that its packets are sent to. */
  public Inbox(int socket, UdpAddress local) {
    this.socket = socket;
    this.local = local;
  }

  /** Makes one system call. Returns how many messages it gave, or a negated error number. */
  public int read(Handler handler) {
    int count = messages.receive(socket);
    for (int i = 0; i < count; i++) {
      setPeer(i);
      int segment = messages.segment(i);
      int at = messages.offset(i);
      int end = at + messages.length(i);
      // The packets that the sender's kernel cut from one message have the ids 0, 1, 2...
      int id = 0;
      do {
        boolean good =
            packet.parse(at, Math.min(segment, end - at)) && crc.check(packet, peer, local, id++);
        if (!good || !handler.receive(packet, peer)) {
          dropped.incrementAndGet();
        }
        at += segment;
      } while (at < end);
    }
    return count;
  }

  /** Returns how many packets were bad or unwanted. Any thread may ask. */
  public long dropped() {
    return dropped.get();
  }

  /** Hands over packets that found no socket. Returns whether there may be more. */
  boolean readBounces(BiConsumer<UdpAddress, ByteBuffer> handler) {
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

  private void setPeer(int index) {
    peer.set(messages.addressHigh(index), messages.addressLow(index), messages.port(index));
  }
}
