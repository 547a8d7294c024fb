package dev.verbena.roce.port;

import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.roce.wire.UdpAddress;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A port's queue pair 1, which hands each management datagram to whoever handles its kind. */
public final class Management implements Endpoint {
  /** Runs on the port's reader, holding no queue pair's lock. */
  public interface Handler {
    /** Takes a message and the address to answer. Returns false to have it counted as dropped. */
    boolean receive(Mad mad, UdpAddress replyTo);

    /** Says that a message of this kind found no socket at the address. */
    default void bounced(Mad mad, UdpAddress to) {}
  }

  private final Port port;
  private final Map<Integer, Handler> handlers = new ConcurrentHashMap<>();
  private final AtomicInteger sequence = new AtomicInteger();

  Management(Port port) {
    this.port = port;
  }

  /** Sets the handler of one kind of message, for as long as the port is open. */
  public void handle(int attribute, Handler handler) {
    handlers.put(attribute, handler);
  }

  /**
   * Sends a message once, and returns 0 or an error number. Any thread may call it, unless it has a
   * {@link Sender} that it has not flushed.
   */
  public int send(Mad mad, UdpAddress to) {
    Sender sender = port.newSender().to(to);
    int error;
    try {
      mad.writeTo(
          sender.begin(Opcode.DATAGRAM, Mad.QUEUE_PAIR, sequence.getAndIncrement(), Mad.BYTES));
      sender.commit();
    } finally {
      error = sender.flush();
    }
    return error;
  }

  @Override
  public boolean receive(Packet packet, UdpAddress from) {
    Mad mad = Mad.from(packet);
    Handler handler = mad == null ? null : handlers.get(mad.attribute());
    if (mad == null || handler == null) {
      return false;
    }
    UdpAddress replyTo = new UdpAddress();
    replyTo.set(from.high(), from.low(), port.replyPort(from));
    return handler.receive(mad, replyTo);
  }

  @Override
  public void bounced(UdpAddress to, ByteBuffer quoted) {
    Packet packet = new Packet(MemorySegment.ofBuffer(quoted));
    Mad mad = packet.parse(0, quoted.limit()) ? Mad.from(packet) : null;
    Handler handler = mad == null ? null : handlers.get(mad.attribute());
    if (mad != null && handler != null) {
      handler.bounced(mad, to);
    }
  }
}
