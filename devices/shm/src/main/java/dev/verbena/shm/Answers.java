package dev.verbena.shm;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The records in this end's ring whose bodies the peer fills, oldest first. */
final class Answers {
  private static final int CAPACITY = 32;

  /** One part of a read, or an atomic. */
  static final class Answer {
    long request;
    long position;
    int length;
    long bodyAt;
    long ringEnd;
  }

  private final Answer[] answers = new Answer[CAPACITY];
  private int head;
  private int tail;

  Answers() {
    Arrays.setAll(answers, _ -> new Answer());
  }

  boolean isEmpty() {
    return head == tail;
  }

  boolean isFull() {
    return tail - head == CAPACITY;
  }

  /** Returns a new last entry, to be filled in. */
  Answer add() {
    return answers[tail++ & (CAPACITY - 1)];
  }

  /** Removes and returns the oldest, if the peer has consumed it. */
  @Nullable Answer takeUpTo(long consumed) {
    Answer oldest = answers[head & (CAPACITY - 1)];
    if (isEmpty() || oldest.ringEnd > consumed) {
      return null;
    }
    head++;
    return oldest;
  }
}
