package dev.verbena.core;

/** How a request ended. Any status but success means that its queue pair has stopped too. */
public enum Status {
  /** It worked. */
  SUCCESS("it succeeded", "Nothing is wrong."),
  /** The connection ended first. The request may or may not have reached the peer. */
  FLUSHED(
      "the connection ended before it finished",
      "Wait for completions before either end disconnects, or connect again."),
  /** The message was larger than this receive. */
  LOCAL_LENGTH_ERROR(
      "the message is larger than the receive buffer",
      "Post receives as large as the largest message that the peer sends."),
  /** The local memory was closed. */
  LOCAL_PROTECTION_ERROR(
      "its local region, or the memory behind it, was closed",
      "Keep a region and its memory open until its requests have completed."),
  /** The peer refused the key, the range or the kind of access. */
  REMOTE_ACCESS_ERROR(
      "the peer refused access to its memory",
      "Check that the key is of an open region in the peer connection's domain, that the range is"
          + " inside it, and that its Access flags allow this operation."),
  /** The peer could not take the request as it was made. */
  REMOTE_INVALID_REQUEST(
      "the peer found the request invalid",
      "Check that a send fits the peer's receive buffer, that an atomic's address is a multiple of"
          + " 8, and that an invalidated key is a window's."),
  /** The peer failed while it served a valid request. */
  REMOTE_OPERATION_ERROR(
      "the peer failed while serving it",
      "Check that the peer's receive buffers are still open, and see the failure at its end."),
  /** The peer posted no receive in time. */
  RECEIVER_NOT_READY(
      "the peer had no receive posted, and the retries ran out",
      "Post receives earlier, or raise ConnectionOptions.receiverNotReadyRetries."),
  /** The peer stopped answering. */
  RETRIES_EXCEEDED(
      "the peer did not answer, and the retries ran out",
      "Check that the peer is running and that the network between the two is up."),
  /** The peer's answer broke the protocol. */
  BAD_RESPONSE(
      "the peer's answer broke the protocol",
      "Check that both ends run compatible versions and agree on their settings."),
  /** The device itself failed. */
  DEVICE_ERROR("the device failed", "Run 'verbena doctor', and look in the kernel's log.");

  private final String meaning;
  private final String remedy;

  Status(String meaning, String remedy) {
    this.meaning = meaning;
    this.remedy = remedy;
  }

  /** Returns what happened to the request, as a clause. */
  public String meaning() {
    return meaning;
  }

  /** Returns what usually mends it, as a sentence. */
  public String remedy() {
    return remedy;
  }
}
