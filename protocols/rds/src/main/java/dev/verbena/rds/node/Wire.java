package dev.verbena.rds.node;

import dev.verbena.rds.engine.Link;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** One connection, as its {@link Remote} looks after it. */
public interface Wire extends Link {
  /** Does what could not be done at once: finishes connecting, reports a failure, resumes input. */
  void tick();

  /** Returns whether all that was written has left. From the first call on, it finds out. */
  boolean drain();

  /** Begins to break the connection, in a way that loses nothing. */
  void reset();

  /** Returns the TLS session, once a connection that has one is established. */
  default Optional<SSLSession> tlsSession() {
    return Optional.empty();
  }

  void close();
}
