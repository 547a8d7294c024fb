package dev.verbena.iwarp.engine;

import dev.verbena.core.Access;
import dev.verbena.core.spi.SendRequest;
import dev.verbena.iwarp.engine.Framer.Outcome;
import dev.verbena.runtime.Rings;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftConnection;
import java.io.IOException;
import java.util.Arrays;

/**
 * The answers that the peer's reads and atomics are owed, in order. They wait here while the stream
 * is full, so reading never waits for writing, and two ends that flood each other cannot deadlock.
 */
final class InboundReadQueue {
  private static final class Response {
    boolean isAtomic;

    /** A read's sink, or an atomic's identifier and the value that it found. */
    int tag;

    long value;
    int sourceKey;
    long sourceAddress;
    long length;
  }

  private final SoftConnection connection;
  private final Framer framer;
  private final Response[] ring;
  private final int most;
  private final SendRequest source = new SendRequest(1) {};
  private int first;
  private int end;
  private int atomicSequence = 1;
  private boolean midMessage;

  InboundReadQueue(SoftConnection connection, Framer framer, int most) {
    this.connection = connection;
    this.framer = framer;
    this.most = most;
    ring = new Response[Rings.sizeFor(most)];
    Arrays.setAll(ring, _ -> new Response());
  }

  boolean isEmpty() {
    return first == end;
  }

  boolean isFull() {
    return end - first == most;
  }

  boolean isMidMessage() {
    return midMessage;
  }

  void addRead(int sinkKey, long sinkAddress, int sourceKey, long sourceAddress, long length) {
    Response answer = add(false, sinkKey, sinkAddress);
    answer.sourceKey = sourceKey;
    answer.sourceAddress = sourceAddress;
    answer.length = length;
  }

  void addAtomic(int id, long found) {
    add(true, id, found);
  }

  /** Frames the oldest answer, or more of it. Returns false if it must go on later. */
  boolean step() throws IOException {
    Response answer = ring[first & (ring.length - 1)];
    if (answer.isAtomic) {
      long at = framer.begin(Rdmap.ATOMIC_RESPONSE, atomicSequence++, Rdmap.FOUND_BYTES);
      framer.memory().set(StagingBuffer.INT, at + Rdmap.FOUND_ID, answer.tag);
      framer.memory().set(StagingBuffer.LONG, at + Rdmap.FOUND_VALUE, answer.value);
      framer.end(Rdmap.FOUND_BYTES);
    } else if (!read(answer)) {
      return false;
    }
    first++;
    return true;
  }

  private boolean read(Response answer) throws IOException {
    source.pieces().clear();
    if (answer.length > 0) {
      // The key may have ended since the request came, or since the last frame.
      long address = answer.sourceAddress;
      Key key =
          StagValidator.open(
              connection, answer.sourceKey, address, answer.length, Access.REMOTE_READ);
      source.pieces().add(key.region(), key.offsetOf(address), answer.length);
    }
    if (!midMessage) {
      framer.message.setTagged(Rdmap.READ_RESPONSE, answer.tag, answer.value);
      framer.start(answer.length);
    }
    Outcome outcome = framer.advance(source);
    if (outcome == Outcome.MEMORY_GONE) {
      throw Fault.refusing(Terminate.SOURCE_KEY);
    }
    midMessage = outcome == Outcome.MORE;
    return !midMessage;
  }

  private Response add(boolean isAtomic, int tag, long value) {
    Response answer = ring[end++ & (ring.length - 1)];
    answer.isAtomic = isAtomic;
    answer.tag = tag;
    answer.value = value;
    return answer;
  }
}
