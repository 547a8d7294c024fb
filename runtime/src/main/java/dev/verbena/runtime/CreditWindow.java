package dev.verbena.runtime;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Credit-based flow control for one end of a connection. A credit is the right to send one message,
 * and stands for a receive that the other end has posted.
 *
 * <p>For sending, one thread at a time may {@link #spend} while another takes the peer's grants and
 * acknowledgements. The receiving methods are for one thread at a time. Counts are 64 bits here and
 * may wrap at 32 on the wire. A method that takes the peer's word returns false, and changes
 * nothing, if that word cannot be true.
 */
public final class CreditWindow {
  // Sending. Messages are numbered, and the limit is the last number that may be sent.
  private final AtomicLong sent;
  private final AtomicLong acknowledged;
  private final AtomicLong limit;

  // Receiving. The last two are the last number that has a receive, and that the peer knows of.
  private long received;
  private long receivable;
  private long advertised;

  /** Starts with some credits for sending, and some posted receives that the peer knows of. */
  public CreditWindow(int credits, int receives) {
    this(credits, receives, 0);
  }

  /** Counts messages from {@code start}, which must be the same at both ends. */
  public CreditWindow(int credits, int receives, long start) {
    sent = new AtomicLong(start);
    acknowledged = new AtomicLong(start);
    limit = new AtomicLong(start + credits);
    received = start;
    receivable = start + receives;
    advertised = receivable;
  }

  /** Returns how many messages may be sent now. */
  public long available() {
    return limit.get() - sent.get();
  }

  /** Spends a credit, which the caller knows to be available, and returns the message's number. */
  public long spend() {
    long number = sent.getPlain() + 1;
    sent.lazySet(number);
    return number;
  }

  /** Returns the number of the last message sent. */
  public long sent() {
    return sent.get();
  }

  /** Returns the number of the last message that the peer has acknowledged. */
  public long acknowledged() {
    return acknowledged.get();
  }

  /** Adds credits, for a protocol that sends increments. The count is not negative. */
  public void grant(int credits) {
    limit.lazySet(limit.getPlain() + credits);
  }

  /** Takes the peer's running count of messages consumed. Each new one returns its credit. */
  public boolean acknowledge(int number) {
    return acknowledge(number, (int) (limit.getPlain() - acknowledged.getPlain()));
  }

  /** Takes the number of the last message that the peer has, and how many may follow that one. */
  public boolean acknowledge(int number, int receives) {
    long last = sent.get();
    int inFlight = (int) last - number;
    if (inFlight < 0 || inFlight > last - acknowledged.getPlain() || receives < inFlight) {
      return false;
    }
    acknowledged.lazySet(last - inFlight);
    limit.lazySet(last - inFlight + receives);
    return true;
  }

  /** Counts a message that has arrived. Returns false if the peer had no credit for it. */
  public boolean arrive() {
    if (received == advertised) {
      return false;
    }
    received++;
    return true;
  }

  /** Returns the number of the last message that arrived. */
  public long received() {
    return received;
  }

  /** Counts a receive that was posted, whether again or to widen the window. */
  public void replenish() {
    receivable++;
  }

  /** Returns how many receives are posted and empty. */
  public int posted() {
    return (int) (receivable - received);
  }

  /** Returns how many credits the peer has, counting those spent on messages still in flight. */
  public int peerCredits() {
    return (int) (advertised - received);
  }

  /** Returns how many receives were posted since the last {@link #advertise}. */
  public int owed() {
    return (int) (receivable - advertised);
  }

  /** Notes that a message tells the peer of every posted receive. Returns how many are new. */
  public int advertise() {
    int news = owed();
    advertised = receivable;
    return news;
  }
}
