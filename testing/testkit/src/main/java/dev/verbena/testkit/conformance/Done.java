package dev.verbena.testkit.conformance;

import static dev.verbena.core.Operation.RECEIVE;
import static dev.verbena.core.Operation.RECEIVE_WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Operation;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Status;
import java.util.Optional;

/** A completion, copied out of its flyweight. */
record Done(
    long id,
    Connection connection,
    Operation operation,
    Status status,
    long length,
    Optional<Integer> immediate,
    Optional<Integer> invalidatedKey,
    Optional<RdmaException> failure) {

  /** Copies a completion, and checks that its parts agree. */
  static Done of(Completion completion) {
    assertEquals(completion.status() == Status.SUCCESS, completion.succeeded());
    assertEquals(completion.succeeded(), completion.failure().isEmpty());
    if (!completion.succeeded()) {
      assertEquals(0, completion.length(), "the length of a failed request");
      assertEquals(
          Optional.of(completion.status()),
          assertThrows(RdmaException.class, completion::check).status());
    }
    return new Done(
        completion.id(),
        completion.connection(),
        completion.operation(),
        completion.status(),
        completion.length(),
        completion.hasImmediate() ? Optional.of(completion.immediate()) : Optional.empty(),
        completion.hasInvalidatedKey()
            ? Optional.of(completion.invalidatedKey())
            : Optional.empty(),
        completion.failure());
  }

  boolean isReceive() {
    return operation == RECEIVE || operation == RECEIVE_WRITE;
  }

  Done assertSucceeded(long id, Operation operation, long length) {
    assertStatus(id, Status.SUCCESS);
    assertEquals(operation, this.operation, this::toString);
    assertEquals(length, this.length, this::toString);
    return this;
  }

  Done assertStatus(long id, Status status) {
    assertEquals(status, this.status, this::toString);
    assertEquals(id, this.id, this::toString);
    return this;
  }

  @Override
  public String toString() {
    return "%s id=%d %s length=%d %s"
        .formatted(operation, id, status, length, failure.map(RdmaException::problem).orElse(""));
  }
}
