package dev.verbena.roce.rc;

import dev.verbena.core.Access;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.roce.wire.Opcode;
import dev.verbena.roce.wire.Packet;
import dev.verbena.soft.Key;
import dev.verbena.soft.KeyValidator;
import dev.verbena.soft.ReceiveSlot;
import dev.verbena.soft.SoftConnection;
import dev.verbena.soft.Transfers;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Puts the packets of the peer's sends and writes, which come in order, into memory. */
final class Assembler {
  private final SoftConnection connection;
  private final KeyValidator access;
  private final int mtu;

  // The message that is arriving. Its kind is SEND or WRITE, or 0 between messages.
  private int kind;
  private long position;
  private long address;
  private long length;
  private int key;

  Assembler(SoftConnection connection, KeyValidator access, int mtu) {
    this.connection = connection;
    this.access = access;
    this.mtu = mtu;
  }

  /** Returns whether any request packet's opcode and size may come now. */
  boolean isInTurn(Packet packet) {
    return (packet.has(Opcode.FIRST) ? kind == 0 : packet.has(kind))
        && (packet.has(Opcode.LAST)
            ? packet.payloadLength() <= mtu
            : packet.payloadLength() == mtu);
  }

  /** Takes a packet that is in turn, with the receive that it needs, if any. */
  @Nullable Refusal place(Packet packet, @Nullable ReceiveSlot receive) {
    boolean send = packet.has(Opcode.SEND);
    if (packet.has(Opcode.FIRST)) {
      kind = send ? Opcode.SEND : Opcode.WRITE;
      position = 0;
    }
    Refusal refusal = send && receive != null ? scatter(packet, receive) : write(packet);
    position += packet.payloadLength();
    if (refusal == null && packet.has(Opcode.LAST)) {
      kind = 0;
      if (receive != null) {
        complete(packet, receive);
      }
    }
    return refusal;
  }

  private @Nullable Refusal scatter(Packet packet, ReceiveSlot receive) {
    int count = packet.payloadLength();
    if (position + count > receive.pieces().total()) {
      return Refusal.TOO_LONG;
    } else if (packet.has(Opcode.INVALIDATE) && !access.invalidate(packet.tag())) {
      return Refusal.INVALID;
    }
    return Transfers.scatter(
            packet.memory(), packet.payloadOffset(), receive.pieces(), position, count)
        ? null
        : Refusal.RECEIVE_GONE;
  }

  private @Nullable Refusal write(Packet packet) {
    if (packet.has(Opcode.RETH)) {
      address = packet.address();
      length = packet.transferLength();
      key = packet.key();
    }
    int count = packet.payloadLength();
    if (packet.has(Opcode.LAST) ? position + count != length : position + count >= length) {
      return Refusal.INVALID;
    } else if (length == 0) {
      // A request for no bytes needs no key (IBTA volume 1, C9-88).
      return null;
    }
    Key open = access.open(key, address, length, Access.REMOTE_WRITE);
    VarHandle.releaseFence();
    return open != null
            && open.region()
                .write(
                    open.offsetOf(address) + position,
                    packet.memory(),
                    packet.payloadOffset(),
                    count)
        ? null
        : Refusal.NO_ACCESS;
  }

  private void complete(Packet packet, ReceiveSlot receive) {
    int flags =
        (packet.isSolicited() ? SendRequest.SOLICITED : 0)
            | (packet.has(Opcode.IMMEDIATE) ? SendRequest.IMMEDIATE : 0)
            | (packet.has(Opcode.INVALIDATE) ? SendRequest.INVALIDATE : 0);
    int tag = packet.has(Opcode.IMMEDIATE | Opcode.INVALIDATE) ? packet.tag() : 0;
    connection.receives().succeed(receive, packet.has(Opcode.WRITE), position, flags, tag);
  }
}
