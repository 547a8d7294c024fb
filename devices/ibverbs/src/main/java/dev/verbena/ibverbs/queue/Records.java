package dev.verbena.ibverbs.queue;

import static dev.verbena.ibverbs.binding.Constants.IBV_WC_BAD_RESP_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_GRH;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_IP_CSUM_OK;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_LOC_ACCESS_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_LOC_LEN_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_LOC_PROT_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_LOC_QP_OP_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_RECV_RDMA_WITH_IMM;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_REM_ACCESS_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_REM_INV_REQ_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_REM_OP_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_RESP_TIMEOUT_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_RETRY_EXC_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_RNR_RETRY_EXC_ERR;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_SUCCESS;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_WITH_IMM;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_WITH_INV;
import static dev.verbena.ibverbs.binding.Constants.IBV_WC_WR_FLUSH_ERR;

import dev.verbena.core.Operation;
import dev.verbena.core.Status;
import dev.verbena.core.spi.CompletionBatch;
import dev.verbena.core.spi.Pieces;
import dev.verbena.core.spi.ReceiveRequest;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvWc;
import dev.verbena.ibverbs.memory.IbverbsDomain;
import dev.verbena.ibverbs.memory.IbverbsRegion;
import dev.verbena.ibverbs.qp.QueuePairOwner;

/** Requests and how they ended, in three words each: the id, the length, and all the rest. */
final class Records {
  private static final Operation[] OPERATIONS = Operation.values();
  private static final Status[] STATUSES = Status.values();

  // The third word: operation (8 bits), status (8), SendRequest's flags (8), DONE, and the tag or
  // the vendor error (32).
  private static final int STATUS_SHIFT = 8;
  private static final int FLAGS_SHIFT = 16;
  private static final long STATUS_MASK = 0xffL << STATUS_SHIFT;
  private static final long SILENT = (long) SendRequest.UNSIGNALLED << FLAGS_SHIFT;
  private static final long DONE = 1L << 24;
  private static final long SILENT_SEND = SILENT | Operation.SEND.ordinal();
  private static final long NO_KEY = Long.MIN_VALUE;

  private final long[] words;

  Records(int capacity) {
    words = new long[3 * capacity];
  }

  /** Returns what a receive's record holds in place of a length, until it ends. */
  static long keyOf(ReceiveRequest receive) {
    Pieces pieces = receive.pieces();
    return pieces.count() == 0 ? NO_KEY : ((IbverbsRegion) pieces.region(0)).localKey();
  }

  void open(int slot, long id, Operation operation, long length, boolean silent) {
    words[3 * slot] = id;
    words[3 * slot + 1] = length;
    words[3 * slot + 2] = operation.ordinal() | (silent ? SILENT : 0);
  }

  /** Ends a record as a completion in C says. */
  void settle(int slot, long completion, QueuePairOwner owner) {
    int status = Memory.getInt(completion + IbvWc.STATUS);
    if (status != IBV_WC_SUCCESS) {
      settle(slot, statusOf(slot, status, owner));
      if (status != IBV_WC_WR_FLUSH_ERR) {
        words[3 * slot + 2] |= (long) Memory.getInt(completion + IbvWc.VENDOR_ERR) << 32;
      }
    } else if (operation(slot) == Operation.RECEIVE) {
      received(slot, completion, owner);
    } else {
      words[3 * slot + 2] |= DONE;
    }
  }

  void settle(int slot, Status status) {
    words[3 * slot + 2] =
        (words[3 * slot + 2] & 0xffff_ffffL & ~STATUS_MASK)
            | (long) status.ordinal() << STATUS_SHIFT
            | DONE;
  }

  boolean isDone(int slot) {
    return (words[3 * slot + 2] & DONE) != 0;
  }

  boolean isSilent(int slot) {
    return (words[3 * slot + 2] & SILENT) != 0;
  }

  boolean isSilentSendUnderWay(int slot) {
    return words[3 * slot + 2] == SILENT_SEND;
  }

  boolean hasFailed(int slot) {
    return (words[3 * slot + 2] & STATUS_MASK) != 0;
  }

  Operation operation(int slot) {
    return OPERATIONS[(int) words[3 * slot + 2] & 0xff];
  }

  void reportFailure(int slot, QueuePairOwner owner) {
    owner.requestFailed(
        operation(slot), words[3 * slot], status(slot), (int) (words[3 * slot + 2] >>> 32));
  }

  /**
   * Hands over a finished record, and returns false if it must wait. A failure waits until the end
   * has been announced, so that whoever sees it also sees the connection's state and cause.
   */
  boolean deliver(int slot, QueuePairOwner owner, CompletionBatch batch) {
    long rest = words[3 * slot + 2];
    if ((rest & (STATUS_MASK | SILENT)) == SILENT) {
      return true;
    } else if (batch.room() == 0 || ((rest & STATUS_MASK) != 0 && !owner.hasEnded())) {
      return false;
    }
    int flags = (int) (rest >>> FLAGS_SHIFT) & (SendRequest.IMMEDIATE | SendRequest.INVALIDATE);
    batch.add(
        owner.user(),
        words[3 * slot],
        operation(slot),
        status(slot),
        words[3 * slot + 1],
        flags,
        (int) (rest >>> 32));
    if ((rest & STATUS_MASK) != 0) {
      batch.addVendorError((int) (rest >>> 32));
    }
    return true;
  }

  /** Settles and delivers a record in one step, unless it failed or the batch is full. */
  boolean pass(int slot, long completion, QueuePairOwner owner, CompletionBatch batch) {
    if (Memory.getInt(completion + IbvWc.STATUS) != IBV_WC_SUCCESS || batch.room() == 0) {
      return false;
    }
    Operation operation = operation(slot);
    if (operation == Operation.RECEIVE) {
      received(slot, completion, owner);
      return deliver(slot, owner, batch);
    }
    if (!isSilent(slot)) {
      batch.add(
          owner.user(), words[3 * slot], operation, Status.SUCCESS, words[3 * slot + 1], 0, 0);
    }
    return true;
  }

  private Status status(int slot) {
    return STATUSES[(int) (words[3 * slot + 2] >>> STATUS_SHIFT) & 0xff];
  }

  private void received(int slot, long completion, QueuePairOwner owner) {
    boolean datagram = owner.carriesDatagrams();
    int has = Memory.getInt(completion + IbvWc.WC_FLAGS);
    long flags = 0;
    long tag = 0;
    if ((has & IBV_WC_WITH_IMM) != 0) {
      flags = SendRequest.IMMEDIATE;
      tag = Integer.reverseBytes(Memory.getInt(completion + IbvWc.IMM_DATA));
    } else if (!datagram && (has & (IBV_WC_WITH_INV | IBV_WC_IP_CSUM_OK)) != 0) {
      // Soft-RoCE passes on the kernel's bit, which in C means a checksum that only datagrams have.
      flags = SendRequest.INVALIDATE;
      tag = Memory.getInt(completion + IbvWc.INVALIDATED_RKEY);
    }
    boolean written = Memory.getInt(completion + IbvWc.OPCODE) == IBV_WC_RECV_RDMA_WITH_IMM;
    Operation operation = written ? Operation.RECEIVE_WRITE : Operation.RECEIVE;
    int length = Memory.getInt(completion + IbvWc.BYTE_LEN);
    words[3 * slot + 1] =
        datagram
            ? CompletionBatch.datagramLength(length, Memory.getInt(completion + IbvWc.SRC_QP))
                | (owner.isOnInfiniBand() ? localRoute(completion) : 0)
            : Integer.toUnsignedLong(length);
    words[3 * slot + 2] = tag << 32 | DONE | flags << FLAGS_SHIFT | operation.ordinal();
  }

  private static long localRoute(long completion) {
    return CompletionBatch.localRoute(
        Memory.getShort(completion + IbvWc.SLID),
        Memory.getUnsignedByte(completion + IbvWc.SL),
        (Memory.getInt(completion + IbvWc.WC_FLAGS) & IBV_WC_GRH) != 0);
  }

  private Status statusOf(int slot, int status, QueuePairOwner owner) {
    if (status != IBV_WC_LOC_QP_OP_ERR || operation(slot) != Operation.RECEIVE) {
      return statusOf(status);
    }
    // Soft-RoCE has this one status for any message that it cannot place.
    long key = words[3 * slot + 1];
    return key == NO_KEY || ((IbverbsDomain) owner.user().domain()).localKeys().contains((int) key)
        ? Status.LOCAL_LENGTH_ERROR
        : Status.LOCAL_PROTECTION_ERROR;
  }

  private static Status statusOf(int status) {
    return switch (status) {
      case IBV_WC_SUCCESS -> Status.SUCCESS;
      case IBV_WC_WR_FLUSH_ERR -> Status.FLUSHED;
      case IBV_WC_LOC_LEN_ERR -> Status.LOCAL_LENGTH_ERROR;
      case IBV_WC_LOC_PROT_ERR, IBV_WC_LOC_ACCESS_ERR -> Status.LOCAL_PROTECTION_ERROR;
      case IBV_WC_REM_ACCESS_ERR -> Status.REMOTE_ACCESS_ERROR;
      case IBV_WC_REM_INV_REQ_ERR -> Status.REMOTE_INVALID_REQUEST;
      case IBV_WC_REM_OP_ERR -> Status.REMOTE_OPERATION_ERROR;
      case IBV_WC_RNR_RETRY_EXC_ERR -> Status.RECEIVER_NOT_READY;
      case IBV_WC_RETRY_EXC_ERR, IBV_WC_RESP_TIMEOUT_ERR -> Status.RETRIES_EXCEEDED;
      case IBV_WC_BAD_RESP_ERR -> Status.BAD_RESPONSE;
      default -> Status.DEVICE_ERROR;
    };
  }
}
