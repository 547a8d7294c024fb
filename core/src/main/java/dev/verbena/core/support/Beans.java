package dev.verbena.core.support;

import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.Timer;
import dev.verbena.runtime.Workers;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import javax.management.MBeanServerFactory;

/**
 * Shows objects through JMX. Starting the platform's MBean server costs more than all else on the
 * way to a first message, so they are registered once something else has started it.
 */
public final class Beans {
  /** Registers something, and returns what undoes that. */
  public interface Registration {
    Runnable register();
  }

  private static final boolean WANTED =
      ModuleLayer.boot().findModule("java.management").isPresent()
          && !"false".equals(System.getProperty("verbena.jmx"));
  private static final long CHECK_INTERVAL_NS = 500_000_000;

  // Guarded by the class.
  private static final Set<Registration> WAITING = new LinkedHashSet<>();
  private static final Map<Registration, Runnable> SHOWN = new HashMap<>();
  private static final Timer CHECK = new Timer(EventLoop.shared(), new Check());

  private Beans() {}

  /** Registers now if the server runs, and otherwise within half a second of its start. */
  public static synchronized void show(Registration registration) {
    if (WANTED) {
      WAITING.add(registration);
      if (serverRuns()) {
        registerAll();
      } else {
        CHECK.fireWithin(CHECK_INTERVAL_NS);
      }
    }
  }

  public static synchronized void hide(Registration registration) {
    Runnable undo = SHOWN.remove(registration);
    if (undo != null) {
      undo.run();
    } else if (WAITING.remove(registration) && WAITING.isEmpty()) {
      CHECK.cancel();
    }
  }

  private static boolean serverRuns() {
    return !MBeanServerFactory.findMBeanServer(null).isEmpty();
  }

  private static synchronized void registerAll() {
    for (Registration registration : WAITING) {
      SHOWN.put(registration, registration.register());
    }
    WAITING.clear();
    CHECK.cancel();
  }

  private static synchronized void checkAgainLater() {
    if (!WAITING.isEmpty()) {
      CHECK.fireWithin(CHECK_INTERVAL_NS);
    }
  }

  private static final class Check implements Runnable {
    @Override
    public void run() {
      if (serverRuns()) {
        Workers.shared().execute(Beans::registerAll);
      } else {
        checkAgainLater();
      }
    }
  }
}
