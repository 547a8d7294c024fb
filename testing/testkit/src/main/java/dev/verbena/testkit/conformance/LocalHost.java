package dev.verbena.testkit.conformance;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Holds a far end in the JVM that it is in: the tests' own, or the child. */
final class LocalHost implements Host {
  private @Nullable End end;
  private @Nullable LeakCheck leaks;

  @Override
  public <T> T execute(Job<T> job) throws Exception {
    return job.run(this);
  }

  @Override
  public void kill() {
    if (end != null) {
      end.close();
    }
  }

  End end() {
    return requireNonNull(end, "The far end is not open");
  }

  boolean open(EndSpec spec, boolean checkLeaks) throws Exception {
    spec.warmUp();
    leaks = checkLeaks ? LeakCheck.begin() : null;
    end = new End(spec);
    return true;
  }

  boolean close() throws InterruptedException {
    End closing = end;
    end = null;
    if (closing != null) {
      closing.close();
      if (leaks != null) {
        leaks.end(closing.patience().dividedBy(4));
      }
    }
    return true;
  }
}
