package dev.verbena.rds.engine;

import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A bound port: the messages and the outcomes that wait for its socket. */
public final class Port {
  /** What a message counts for besides its bytes, so that empty ones fill a queue too. */
  static final int OVERHEAD = 64;

  /** What is taken in over the limit, since it was sent before the senders knew. */
  static final long ALLOWANCE = 64L << 20;

  /** The socket's side. */
  public interface Owner {
    /** Something that a thread may be waiting for has happened. */
    void changed();

    /** A peer says that it has used the mapping with this key. */
    void used(int key);
  }

  private final Ports ports;
  private final int number;
  private final long limit;
  private final Owner owner;
  private final Ring<Arrival> arrivals = new Ring<>(Arrival::new);
  private final ByteRing bytes = new ByteRing();
  private final Ring<Outcome> outcomes = new Ring<>(Outcome::new);
  private long queued;
  private boolean congested;
  private boolean closed;
  private @Nullable RdmaException unreported;

  private long offers;

  int unfinished;
  boolean wantsRoom;

  Port(Ports ports, int number, long limit, Owner owner) {
    this.ports = ports;
    this.number = number;
    this.limit = limit;
    this.owner = owner;
  }

  public int number() {
    return number;
  }

  public int messages() {
    return arrivals.size();
  }

  public long queuedBytes() {
    return queued;
  }

  public boolean isCongested() {
    return congested;
  }

  /** Returns how many of its messages and operations are queued or unacknowledged. */
  public int unfinished() {
    return unfinished;
  }

  /** Returns whether a send was refused, and no room has been made since. */
  public boolean wantsRoom() {
    return wantsRoom;
  }

  /** Returns how often room has been made after a send was refused. */
  public long offers() {
    return offers;
  }

  /** Copies what fits of the oldest message. The result is valid until the next one arrives. */
  public Arrival read(ByteBuffer into, boolean keep) {
    Arrival oldest = arrivals.get(0);
    int at = into.position();
    int length = Math.min(oldest.length, into.remaining());
    bytes.copyTo(oldest.position, into, at, length);
    into.position(at + length);
    if (!keep) {
      boolean wasFull = isFull();
      arrivals.removeFirst();
      bytes.discard(oldest.length);
      queued -= oldest.length + OVERHEAD;
      if (congested && queued < limit / 2) {
        setCongested(false);
      }
      if (wasFull && !isFull()) {
        ports.host().resume();
      }
    }
    return oldest;
  }

  public int outcomes() {
    return outcomes.size();
  }

  /** Takes the oldest outcome, which is valid until the next is added. */
  public Outcome takeOutcome() {
    Outcome oldest = outcomes.get(0);
    outcomes.removeFirst();
    return oldest;
  }

  public boolean hasFailure() {
    return unreported != null;
  }

  /** Throws, once, the first failure of an operation that asked for no notification. */
  public void reportFailure() {
    RdmaException failure = unreported;
    if (failure != null) {
      unreported = null;
      throw failure;
    }
  }

  /** Returns how many messages went to a peer that restarted, since the last call. */
  public int takeLost() {
    return ports.takeLost(this);
  }

  /** Unbinds the port. What it has sent is still delivered. */
  public void close() {
    closed = true;
    ports.unbind(this);
    if (congested) {
      setCongested(false);
      ports.host().resume();
    }
  }

  boolean isFull() {
    return queued > limit + ALLOWANCE;
  }

  void deliver(InetSocketAddress sender, Header header, ByteBuffer payload, int at) {
    int key = (int) header.extension(Header.USED_KEY);
    if (key != 0) {
      owner.used(key);
    }
    long position = bytes.append(payload, at, header.length);
    Arrival arrival = arrivals.add();
    arrival.from(sender);
    arrival.length = header.length;
    arrival.cookie = header.extension(Header.COOKIE);
    arrival.position = position;
    queued += header.length + OVERHEAD;
    if (!congested && queued > limit) {
      setCongested(true);
    }
    owner.changed();
  }

  void report(Transfer transfer, int status, @Nullable RdmaException failure) {
    if (closed) {
      return;
    } else if (transfer.notifies) {
      Outcome outcome = outcomes.add();
      outcome.token = transfer.token;
      outcome.status = status;
      outcome.failure = failure;
    } else if (unreported == null) {
      unreported = failure;
    }
    owner.changed();
  }

  /** The address is that of a peer that restarted without having acknowledged the message. */
  void finished(@Nullable InetAddress lostTo) {
    if (lostTo != null) {
      ports.lost(this, lostTo);
    }
    if (--unfinished == 0) {
      owner.changed();
    }
  }

  void offerRoom() {
    offers++;
    wantsRoom = false;
    owner.changed();
  }

  private void setCongested(boolean now) {
    congested = now;
    ports.congest(number, now);
  }
}
