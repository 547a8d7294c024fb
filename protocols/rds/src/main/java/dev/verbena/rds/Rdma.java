package dev.verbena.rds;

import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.rds.engine.Header;
import dev.verbena.rds.engine.Transfer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What goes with a message: a cookie for the receiver, or an operation on the receiver's memory,
 * which runs first. If it fails, the message is not delivered. A send copies all of this, so one
 * object can describe one message after another; each description starts with no flags.
 */
public final class Rdma {
  private final Transfer transfer = new Transfer();
  private @Nullable Mapping local;

  /** Makes an empty one. */
  public Rdma() {}

  /** Passes a cookie to the receiver. */
  public Rdma cookie(long cookie) {
    if ((int) cookie == 0) {
      throw new IllegalArgumentException(
          "That is no cookie: take one from a mapping, or from a message that came with one");
    }
    transfer.operation = null;
    transfer.cookie = cookie;
    transfer.fenced = false;
    transfer.silent = false;
    transfer.notifies = false;
    return this;
  }

  /** Reads from the receiver's memory. */
  public Rdma read(long cookie, long offset, Mapping into, long at, long length) {
    return describe(Operation.READ, cookie, offset, into, at, length);
  }

  /** Writes to the receiver's memory. */
  public Rdma write(long cookie, long offset, Mapping from, long at, long length) {
    return describe(Operation.WRITE, cookie, offset, from, at, length);
  }

  /** Adds to 8 bytes of the receiver's memory, and stores the value that it found. */
  public Rdma fetchAndAdd(long cookie, long offset, long addend, Mapping found, long at) {
    describe(Operation.FETCH_AND_ADD, cookie, offset, found, at, Long.BYTES);
    transfer.operand = addend;
    return this;
  }

  /**
   * Replaces 8 bytes of the receiver's memory if they are as expected, and stores the value that it
   * found.
   */
  public Rdma compareAndSwap(
      long cookie, long offset, long expected, long update, Mapping found, long at) {
    describe(Operation.COMPARE_AND_SWAP, cookie, offset, found, at, Long.BYTES);
    transfer.expected = expected;
    transfer.operand = update;
    return this;
  }

  /**
   * Holds the message until the operation has finished. A read of a use-once mapping needs this.
   */
  public Rdma fenced() {
    operation("fenced").fenced = true;
    return this;
  }

  /** Sends no message, so the receiver does not hear of the operation. */
  public Rdma silent() {
    operation("silent").silent = true;
    return this;
  }

  /**
   * Asks for a {@link Notification}. Without one, a failure is thrown by the socket's next call.
   */
  public Rdma notifying(long token) {
    operation("notifying").notifies = true;
    transfer.token = token;
    return this;
  }

  /** Checks what the device would otherwise refuse later. */
  Transfer resolve(Device device, int messageLength) {
    Operation operation = transfer.operation;
    if (transfer.cookie == 0) {
      throw new IllegalArgumentException(
          "This Rdma describes nothing: call cookie, read, write or an atomic");
    } else if (operation == null) {
      return transfer;
    } else if (transfer.silent && messageLength > 0) {
      throw new IllegalArgumentException(
          "A silent operation sends no message, so give it an empty one");
    } else if (isAtomic(operation) && !device.supports(Capability.ATOMICS)) {
      throw new RdmaException(
          Reason.UNSUPPORTED,
          "The " + device.name() + " device has no atomics",
          "Use another device.");
    }
    transfer.local = Objects.requireNonNull(local).regionFor(device.domain());
    return transfer;
  }

  private static boolean isAtomic(Operation operation) {
    return operation != Operation.READ && operation != Operation.WRITE;
  }

  private Transfer operation(String flag) {
    if (transfer.operation == null) {
      throw new IllegalStateException(
          "Only a read, a write or an atomic can be " + flag + "; describe that first");
    }
    return transfer;
  }

  private Rdma describe(
      Operation operation, long cookie, long offset, Mapping mapping, long at, long length) {
    Objects.checkFromIndexSize(at, length, mapping.memory().byteSize());
    if (length == 0 || offset < 0 || offset > Header.MAX_LENGTH - length) {
      throw new IllegalArgumentException(
          "%d bytes at offset %d are not within a mapping, which has 1 byte to 1 MiB"
              .formatted(length, offset));
    } else if (isAtomic(operation) && ((cookie >>> 32) + offset) % Long.BYTES != 0) {
      throw new IllegalArgumentException(
          "An atomic's offset must be a multiple of 8, not " + offset);
    } else if (operation != Operation.WRITE && mapping.memory().isReadOnly()) {
      throw new IllegalArgumentException("The mapping is read-only, so nothing can arrive in it");
    }
    cookie(cookie);
    local = mapping;
    transfer.operation = operation;
    transfer.remoteOffset = offset;
    transfer.localOffset = at;
    transfer.length = length;
    return this;
  }
}
