package dev.verbena.iwarp.engine;

/**
 * How payload is cut up and moved.
 *
 * @param maxPayload the most payload that this end puts in a frame; a multiple of 4
 * @param directFrom the least payload that moves between the stream and a region with no copy
 */
public record Framing(int maxPayload, int directFrom) {
  /** 63 KiB and a header stay under the largest ULPDU of RFC 5044, section 3. */
  private static final int LARGEST = 63 << 10;

  /** Below this size a copy costs less than a system call of the message's own. */
  public static final Framing DIRECT = new Framing(LARGEST, 32 << 10);

  public static final Framing COPYING = new Framing(LARGEST, Integer.MAX_VALUE);

  /** The most frames in one gathering write or scattering read; enough for 1 MiB. */
  static final int RUN_FRAMES = 17;
}
