package dev.verbena.sdp.stream;

import dev.verbena.core.Access;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.core.RemoteRegion;
import dev.verbena.sdp.protocol.Protocol;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;

/**
 * Moves a large write from the writer's direct buffer into the reader's by RDMA read. It takes a
 * blocking call at both ends; any other reader declines, and the data is copied as usual.
 */
final class ZeroCopy {
  /** Below this, registering and a round trip cost more than the copies that they save. */
  private static final int THRESHOLD =
      Math.max(1 << 10, Integer.getInteger("verbena.sdp.zeroCopyThreshold", 256 << 10));

  private static final int LEAST_READ = 32 << 10;
  private static final int LONGEST = 64 << 20;
  private static final int WRITES_AFTER_REFUSAL = 8;

  private final Session session;

  // The writer's own.
  private int writesToSkip;

  ZeroCopy(Session session) {
    this.session = session;
  }

  /** Lets the peer read as much of the source as it will, if that suits this source. */
  void offer(ByteBuffer source) throws IOException {
    if (source.remaining() < THRESHOLD || !source.isDirect()) {
      return;
    } else if (writesToSkip > 0) {
      writesToSkip--;
      return;
    }
    ByteBuffer part = source.slice(source.position(), Math.min(source.remaining(), LONGEST));
    try (Region region = session.link.register(part, Access.REMOTE_READ)) {
      if (region != null && advertise(part, region.remote())) {
        awaitOrEnd(Session.OFFER_SETTLED);
        int taken = taken();
        source.position(source.position() + taken);
        writesToSkip = taken < part.remaining() ? WRITES_AFTER_REFUSAL : 0;
      }
    }
  }

  /**
   * Reads offered bytes into the target, and returns how many. The caller holds {@link
   * Session#reading}, and has seen that there is nothing else to read.
   *
   * @param hasData whether the read can return without them, and leave them to the next
   */
  int fetch(ByteBuffer target, int offered, boolean hasData) throws IOException {
    int length = Math.min(Math.min(offered, LONGEST), target.remaining());
    boolean suits = target.isDirect() && (length == offered || length >= LEAST_READ);
    try (Region region = suits ? session.link.register(target) : null) {
      if (region == null) {
        if (!hasData) {
          session.change(session::decline);
        }
        return 0;
      } else if (!startRead(region, offered, length)) {
        return 0;
      }
      awaitOrEnd(Session.FETCHED);
      int fetched = hasFetched() ? length : 0;
      target.position(target.position() + fetched);
      return fetched;
    }
  }

  private boolean advertise(ByteBuffer part, RemoteRegion where) {
    session.enter();
    try {
      session.pump();
      session.flush();
      boolean possible = !session.ended && !session.closed && session.sender.canOffer();
      if (possible) {
        session.sender.offer(part, where.address(), where.key());
      }
      return possible;
    } catch (RdmaException | IllegalStateException e) {
      session.fail(e);
      return false;
    } finally {
      session.leave();
    }
  }

  private boolean startRead(Region region, int offered, int length) {
    session.enter();
    try {
      Protocol protocol = session.protocol;
      // Another thread may have declined since the caller looked.
      if (session.ended
          || session.closed
          || protocol.offered() != offered
          || protocol.available() > 0) {
        return false;
      }
      session.fetching = true;
      session.link.read(region, length, protocol.offerAddress(), protocol.offerKey());
      return true;
    } catch (RdmaException | IllegalStateException e) {
      session.fail(e);
      return false;
    } finally {
      session.leave();
    }
  }

  /** The memory is about to be taken back, which the stream cannot survive in mid-transfer. */
  private void awaitOrEnd(int event) throws InterruptedIOException {
    try {
      session.await(event, Pollable.FOREVER);
    } catch (InterruptedIOException e) {
      session.change(() -> session.end("a transfer was interrupted"));
      throw e;
    }
  }

  private int taken() {
    session.enter();
    try {
      return session.sender.taken();
    } finally {
      session.leave();
    }
  }

  private boolean hasFetched() {
    session.enter();
    try {
      return !session.fetching;
    } finally {
      session.leave();
    }
  }
}
