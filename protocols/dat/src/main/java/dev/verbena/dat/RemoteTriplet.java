package dev.verbena.dat;

import dev.verbena.dat.DatException.Subtype;
import java.util.Objects;

/**
 * A segment of a peer's memory. Each version's package has its byte form.
 *
 * @param context the key
 * @param address the remote address of the first byte
 * @param length the segment's bytes
 */
public record RemoteTriplet(int context, long address, long length) {
  /** Checks that the length is not negative. */
  public RemoteTriplet {
    if (length < 0) {
      throw new DatException(
          DatException.Type.INVALID_PARAMETER,
          Subtype.INVALID_ARG3,
          "A remote triplet cannot have the length " + length,
          "If it came from a peer, check that both ends use the same byte form.");
    }
  }

  /** Names a part of the segment. */
  public RemoteTriplet slice(long offset, long length) {
    Objects.checkFromIndexSize(offset, length, this.length);
    return new RemoteTriplet(context, address + offset, length);
  }
}
