package dev.verbena.iwarp.engine;

import dev.verbena.core.Status;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The reasons in a Terminate message: layer, error type and code (RFC 5040, 4.8; RFC 5041, 7.2).
 */
enum Terminate {
  LOCAL_FAILURE(0x0000, null, "a failure of its own"),
  SOURCE_KEY(0x0100, Status.REMOTE_ACCESS_ERROR, "an invalid STag"),
  SOURCE_BOUNDS(0x0101, Status.REMOTE_ACCESS_ERROR, "a range out of bounds"),
  ACCESS(0x0102, Status.REMOTE_ACCESS_ERROR, "an access that is not allowed"),
  SOURCE_STREAM(0x0103, Status.REMOTE_ACCESS_ERROR, "an STag of another connection"),
  SOURCE_WRAP(0x0104, Status.REMOTE_ACCESS_ERROR, "a range that wraps"),
  RDMAP_VERSION(0x0205, null, "an unknown RDMAP version"),
  OPCODE(0x0206, null, "an unexpected opcode"),
  INVALID_REQUEST(0x0207, Status.REMOTE_INVALID_REQUEST, "a request that cannot be run"),
  CANNOT_INVALIDATE(0x0209, Status.REMOTE_INVALID_REQUEST, "an STag that cannot be invalidated"),
  MALFORMED(0x02ff, null, "a malformed message"),
  PLACEMENT_FAILED(0x1000, Status.REMOTE_OPERATION_ERROR, "a failure to place a message"),
  SINK_KEY(0x1100, Status.REMOTE_ACCESS_ERROR, "an invalid STag"),
  SINK_BOUNDS(0x1101, Status.REMOTE_ACCESS_ERROR, "a range out of bounds"),
  SINK_STREAM(0x1102, Status.REMOTE_ACCESS_ERROR, "an STag of another connection"),
  SINK_WRAP(0x1103, Status.REMOTE_ACCESS_ERROR, "a range that wraps"),
  TAGGED_VERSION(0x1104, null, "an unknown DDP version"),
  QUEUE(0x1201, null, "a message on the wrong queue"),
  NO_RECEIVE(0x1202, Status.RECEIVER_NOT_READY, "a message with no receive posted"),
  SEQUENCE(0x1203, null, "a message out of sequence, or more reads than were agreed"),
  OFFSET(0x1204, null, "a frame at the wrong offset in its message"),
  TOO_LONG(0x1205, Status.REMOTE_INVALID_REQUEST, "a message larger than its receive"),
  UNTAGGED_VERSION(0x1206, null, "an unknown DDP version"),
  CRC(0x2002, null, "a frame with a wrong CRC");

  // The flags after the reason: which parts of the refused frame follow.
  static final int HAS_LENGTH = 0x8000;
  static final int HAS_DDP_HEADER = 0x4000;
  static final int HAS_READ_REQUEST = 0x2000;

  final int code;

  /** What the refused request completes with; null if no correct peer causes this. */
  final @Nullable Status status;

  final String words;

  Terminate(int code, @Nullable Status status, String words) {
    this.code = code;
    this.status = status;
    this.words = words;
  }

  static Optional<Terminate> of(int code) {
    return Arrays.stream(values()).filter(reason -> reason.code == code).findFirst();
  }

  static String describe(int code) {
    return "%s (Terminate: layer %d, type %d, code %d)"
        .formatted(
            of(code).map(reason -> reason.words).orElse("an error"),
            code >> 12,
            (code >> 8) & 0xf,
            code & 0xff);
  }
}
