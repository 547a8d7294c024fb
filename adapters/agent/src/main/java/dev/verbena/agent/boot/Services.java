package dev.verbena.agent.boot;

import org.jspecify.annotations.Nullable;

/** The rest of the agent, which is loaded only as it is needed. */
public abstract class Services {
  /** A thread's polling before it sleeps, as the runtime's {@code SpinPolicy} has it. */
  public interface Spin {
    void begin(long timeoutNs);

    boolean again();

    void paid();
  }

  private static volatile @Nullable Services installed;

  public static void install(Services services) {
    installed = services;
  }

  public static Services get() {
    Services services = installed;
    if (services == null) {
      throw new IllegalStateException("The agent is not installed");
    }
    return services;
  }

  /** Tries to move a busy socket, in the background. */
  public abstract void offer(TrackedSocket socket);

  public abstract Spin newSpin();

  /** Adds the agent's bean to an {@code MBeanServer}. */
  public abstract void registerBean(Object server);
}
