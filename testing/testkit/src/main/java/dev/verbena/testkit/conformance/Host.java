package dev.verbena.testkit.conformance;

import java.io.Serializable;

/** The JVM that holds the far end. Calls come from one thread at a time. */
interface Host {
  /** Something to do in that JVM. */
  interface Job<T> extends Serializable {
    T run(LocalHost host) throws Exception;
  }

  <T> T execute(Job<T> job) throws Exception;

  /** Ends the JVM at once, if it is not this one. */
  void kill() throws InterruptedException;
}
