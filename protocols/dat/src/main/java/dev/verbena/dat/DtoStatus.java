package dev.verbena.dat;

/** How a transfer or a bind ended: {@code DAT_DTO_*}. Any failure ends the connection. */
public enum DtoStatus {
  /** It worked. */
  SUCCESS,
  /** The connection ended first. */
  FLUSHED,
  /** The message was larger than this receive. */
  LOCAL_LENGTH,
  /** The local device failed. */
  LOCAL_EP,
  /** The local region was freed. */
  LOCAL_PROTECTION,
  /** The peer's answer broke the protocol. */
  BAD_RESPONSE,
  /** The peer refused the key, the range or the kind of access. */
  REMOTE_ACCESS,
  /** The peer could not serve it. */
  REMOTE_RESPONDER,
  /** The peer stopped answering. */
  TRANSPORT,
  /** The peer posted no receive in time. */
  RECEIVER_NOT_READY
}
