package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Status;
import dev.verbena.core.Work;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * A thread that keeps a send queue full until something stops it, and checks that each request
 * completes once, in order, and that none succeeds after one has failed.
 */
final class Torrent {
  private final AtomicLong completed = new AtomicLong();
  private final Pending<Boolean> thread;
  private boolean failed;

  /** Returns once requests are flowing. */
  Torrent(End end, Connection connection, Predicate<Work> post) {
    thread = end.beside(() -> flow(end, connection, post));
    end.until("requests flow", () -> completed.get() >= 3 || thread.future().isDone());
  }

  /** Waits until the connection has ended and every request has completed. */
  void join() throws Exception {
    thread.join();
    assertTrue(completed.get() >= 3, "The requests never flowed");
  }

  private boolean flow(End end, Connection connection, Predicate<Work> post)
      throws InterruptedException {
    long posted = 0;
    boolean open = true;
    while (completed.get() < posted || (open && !failed)) {
      try {
        while (open && !failed && post.test(connection.work(posted))) {
          posted++;
        }
      } catch (RdmaException e) {
        assertEquals(Reason.CLOSED, e.reason(), e::getMessage);
        open = false;
      }
      if (completed.get() < posted) {
        end.await(connection.sendCompletions(), this::count);
      }
    }
    assertTrue(connection.awaitDisconnect(end.patience()), "The connection did not end");
    assertEquals(List.of(), End.drain(connection.sendCompletions()));
    return true;
  }

  private void count(Completion completion) {
    assertEquals(completed.getAndIncrement(), completion.id());
    if (failed) {
      assertEquals(Status.FLUSHED, completion.status());
    }
    failed |= !completion.succeeded();
  }
}
