package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.SEND_INLINE;
import static dev.verbena.harness.cards.Abi.WR;
import static dev.verbena.harness.cards.Abi.WR_CMP_AND_SWP;
import static dev.verbena.harness.cards.Abi.WR_FETCH_AND_ADD;
import static dev.verbena.harness.cards.Abi.WR_READ;
import static dev.verbena.harness.cards.Abi.WR_SEND_WITH_IMM;
import static dev.verbena.harness.cards.Abi.WR_UD;
import static dev.verbena.harness.cards.Abi.WR_WRITE;
import static dev.verbena.harness.cards.Abi.WR_WRITE_WITH_IMM;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A copy of a send queue's request, since the program may reuse its own once it is posted. */
final class Request {
  final long id;
  final int opcode;
  final List<Piece> pieces;
  final byte @Nullable [] inline;
  final @Nullable Route route;

  /** Whether its wait for the peer is being timed. */
  boolean timed;

  private final MemorySegment copy = Arena.ofAuto().allocate(WR.size(), 8);

  Request(Qp qp, long request, int maxPieces, int maxInline) {
    copy.copyFrom(Native.at(request, WR.size()));
    id = WR.get(request, "wr_id");
    opcode = WR.getInt(request, "opcode");
    pieces = Piece.listOf(request, qp.card.isIwarp() && opcode == WR_READ ? 1 : maxPieces);
    Refusal.violationUnless(
        !qp.card.isIwarp() || !(hasImmediate() || isAtomic()),
        "immediate data or an atomic on iWARP");
    Refusal.violationUnless(
        !qp.card.model.isConnectX() || pieces.stream().allMatch(piece -> piece.length() != 0),
        "a piece of no bytes, which stands for 2 GiB");
    Refusal.violationUnless(
        !has(SEND_INLINE) || Piece.total(pieces) <= maxInline, "too much inline data");
    inline = has(SEND_INLINE) ? Piece.gather(pieces.stream().map(Piece::unchecked).toList()) : null;
    route = qp.datagrams ? Resource.at(get(WR_UD, "ah"), Route.Ah.class).route : null;
  }

  long address() {
    return copy.address();
  }

  boolean has(int flag) {
    return (WR.get(address(), "send_flags") & flag) != 0;
  }

  boolean hasImmediate() {
    return opcode == WR_SEND_WITH_IMM || opcode == WR_WRITE_WITH_IMM;
  }

  boolean isAtomic() {
    return opcode == WR_CMP_AND_SWP || opcode == WR_FETCH_AND_ADD;
  }

  boolean isWrite() {
    return opcode == WR_WRITE || opcode == WR_WRITE_WITH_IMM;
  }

  /** Returns whether data comes back. */
  boolean fetches() {
    return opcode == WR_READ || isAtomic();
  }

  boolean needsReceive() {
    return opcode != WR_WRITE && !fetches();
  }

  /** Returns the immediate data, or the key to invalidate. */
  int tag() {
    return WR.getInt(address(), "imm_data");
  }

  /** Reads a field of the part that depends on the operation. */
  long get(Struct part, String field) {
    return part.get(WR.field(address(), "wr"), field);
  }
}
