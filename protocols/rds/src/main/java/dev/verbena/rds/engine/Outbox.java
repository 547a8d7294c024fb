package dev.verbena.rds.engine;

import dev.verbena.core.Status;
import dev.verbena.rds.engine.Outgoing.Stage;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What was accepted for one peer, kept in order until the peer has acknowledged it. */
final class Outbox {
  private final Ports ports;
  private final InetAddress peer;
  private final Ring<Outgoing> entries = new Ring<>(Outgoing::new);
  private final Queue<Outgoing> started = new ArrayDeque<>();
  private ByteRing bytes = new ByteRing();
  private long lastQueued;
  private long lastSent;
  private long acknowledged;
  private long size;
  private int owned;

  /** How many entries the present link has been given. */
  private int cursor;

  Outbox(Ports ports, InetAddress peer, long firstSequence) {
    this.ports = ports;
    this.peer = peer;
    lastQueued = firstSequence - 1;
    lastSent = lastQueued;
    acknowledged = lastQueued;
  }

  ByteRing bytes() {
    return bytes;
  }

  /** Returns the bytes held, with each message's overhead. */
  long size() {
    return size;
  }

  /** Returns how many entries sockets have queued. */
  int owned() {
    return owned;
  }

  long acknowledged() {
    return acknowledged;
  }

  /** Queues a plain message, for the caller to add to. */
  Outgoing add(@Nullable Port owner, int from, int to, ByteBuffer data) {
    int length = data.remaining();
    long position = bytes.append(data, data.position(), length);
    Outgoing entry = entries.add();
    if (entry.owner != owner) {
      entry.owner = owner;
    }
    entry.sequence = ++lastQueued;
    entry.position = position;
    entry.length = length;
    entry.sourcePort = from;
    entry.destinationPort = to;
    entry.addressee = to;
    entry.extension = Header.NONE;
    entry.wasSent = false;
    entry.needsConfirming = false;
    size += length + Port.OVERHEAD;
    if (owner != null) {
      owner.unfinished++;
      owned++;
    }
    return entry;
  }

  /** Returns the entry that the link is to be given next. */
  @Nullable Outgoing next() {
    return cursor < entries.size() ? entries.get(cursor) : null;
  }

  void started(Outgoing entry) {
    entry.stage = Stage.STARTED;
    started.add(entry);
  }

  void sending(Outgoing entry) {
    entry.wasSent = true;
    lastSent = Math.max(lastSent, entry.sequence);
  }

  void advance() {
    cursor++;
    trim();
  }

  /**
   * Takes an acknowledgement. One of what was never sent is meant for a former run of this node.
   */
  void acknowledge(long sequence) {
    if (sequence > acknowledged && sequence <= lastSent) {
      acknowledged = sequence;
      trim();
    }
  }

  /** Ends the oldest operation that was started. A flush waits for {@link #linkLost}. */
  void completed(Status status) {
    Outgoing entry = started.remove();
    if (status == Status.SUCCESS && entry.needsConfirming) {
      entry.stage = Stage.UNCONFIRMED;
    } else if (status != Status.FLUSHED) {
      end(entry, Outcome.statusOf(status), status);
    }
    trim();
  }

  /**
   * Starts again from the oldest entry. An operation is never repeated, since it may have run.
   *
   * @param cause why the link ended, which is put down to the oldest write still in doubt
   */
  void linkLost(Status cause) {
    for (int i = 0; i < entries.size(); i++) {
      Outgoing entry = entries.get(i);
      if (entry.isUnderWay()) {
        Status status = entry.needsConfirming ? cause : Status.FLUSHED;
        end(entry, Outcome.statusOf(status), status);
        cause = entry.needsConfirming ? Status.FLUSHED : cause;
      }
    }
    started.clear();
    cursor = 0;
    remove(
        entry -> entry.sequence == 0 ? entry.stage == Stage.OVER : entry.sequence <= acknowledged,
        false);
  }

  /** Forgets what a peer that has since restarted may have had. Returns how many sockets sent. */
  int dropSent() {
    return remove(entry -> entry.wasSent, true);
  }

  /** Takes back a socket's messages, except the one that is half written, and returns how many. */
  int cancel(Port owner, int addressee, boolean midMessage) {
    Outgoing busy = midMessage ? next() : null;
    return remove(
        entry -> {
          boolean wanted =
              entry.owner == owner
                  && entry.addressee == addressee
                  && entry != busy
                  && !entry.isUnderWay();
          if (wanted && entry.stage == Stage.QUEUED) {
            end(entry, Outcome.CANCELLED, Status.FLUSHED);
          }
          return wanted;
        },
        false);
  }

  int operations(Port owner) {
    int count = 0;
    for (int i = 0; i < entries.size(); i++) {
      Outgoing entry = entries.get(i);
      count += entry.owner == owner && (entry.stage == Stage.QUEUED || entry.isUnderWay()) ? 1 : 0;
    }
    return count;
  }

  void cancelOperations(Port owner) {
    remove(
        entry -> {
          boolean wanted = entry.owner == owner && entry.stage == Stage.QUEUED;
          if (wanted) {
            end(entry, Outcome.CANCELLED, Status.FLUSHED);
          }
          return wanted;
        },
        false);
  }

  private void end(Outgoing entry, int status, Status device) {
    entry.stage = Stage.OVER;
    Transfer transfer = entry.transfer();
    boolean failed = status != Outcome.SUCCESS;
    if (failed) {
      // The message would tell the peer of something that did not happen.
      entry.sequence = 0;
    }
    if (entry.owner != null) {
      entry.owner.report(
          transfer, status, failed ? Outcome.explain(transfer, peer, status, device) : null);
    }
  }

  private void trim() {
    while (cursor > 0) {
      Outgoing oldest = entries.get(0);
      if (oldest.sequence > acknowledged || oldest.stage == Stage.STARTED) {
        return;
      } else if (oldest.stage == Stage.UNCONFIRMED) {
        end(oldest, Outcome.SUCCESS, Status.SUCCESS);
      }
      entries.removeFirst();
      bytes.discard(oldest.length);
      cursor--;
      release(oldest, false);
    }
  }

  private int remove(Predicate<Outgoing> unwanted, boolean lost) {
    int ownedBefore = owned;
    long sizeBefore = size;
    int given = cursor;
    int[] index = {0};
    entries.removeIf(
        entry -> {
          boolean wasGiven = index[0]++ < given;
          if (!unwanted.test(entry)) {
            return false;
          }
          cursor -= wasGiven ? 1 : 0;
          release(entry, lost);
          return true;
        });
    if (size != sizeBefore) {
      compact();
      trim();
    }
    return ownedBefore - owned;
  }

  private void compact() {
    ByteRing packed = new ByteRing();
    for (int i = 0; i < entries.size(); i++) {
      Outgoing entry = entries.get(i);
      ByteBuffer copy = ByteBuffer.allocate(entry.length);
      bytes.copyTo(entry.position, copy, 0, entry.length);
      entry.position = packed.append(copy, 0, entry.length);
    }
    bytes = packed;
  }

  private void release(Outgoing entry, boolean lost) {
    size -= entry.length + Port.OVERHEAD;
    if (entry.owner != null) {
      owned--;
      entry.owner.finished(lost ? peer : null);
    }
    ports.offerRoom();
  }
}
