package dev.verbena.agent.install;

import dev.verbena.agent.boot.Services;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.card.CardMover;
import dev.verbena.agent.ends.Ends;
import dev.verbena.agent.shm.Mover;
import dev.verbena.agent.stat.AgentBean;
import dev.verbena.runtime.EventLoop;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.sdp.rules.Rules;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Connects the boot classes to the rest of the agent. */
final class AgentServices extends Services {
  /**
   * A JVM's first move costs a third of a second of processor time, and sets its warm-up back. It
   * waits for about 20,000 reads and writes, which have lost as much on TCP.
   */
  private static final int OFFERS_BEFORE_FIRST_MOVE = 160;

  private final @Nullable Rules rules;
  private final AtomicInteger offersToWaitFor =
      new AtomicInteger(Boolean.getBoolean("verbena.agent.eager") ? 0 : OFFERS_BEFORE_FIRST_MOVE);

  AgentServices(@Nullable Rules rules) {
    this.rules = rules;
  }

  @Override
  public void offer(TrackedSocket socket) {
    Ends ends = Ends.of(socket);
    if (ends == null || ends.obstacle(socket, rules) != null) {
      return;
    } else if (offersToWaitFor.get() > 0 && offersToWaitFor.decrementAndGet() > 0) {
      socket.retrySoon("this JVM has not had enough traffic to gain");
    } else {
      EventLoop.shared().schedule(Duration.ZERO, new Offer(socket, ends));
    }
  }

  /** The first has the JVM link system calls, which is not for a program's thread to wait for. */
  private record Offer(TrackedSocket socket, Ends ends) implements Runnable {
    @Override
    public void run() {
      try {
        NativeAccess.grant();
        if (ends.needsCard()) {
          CardMover.offer(socket, ends);
        } else {
          Mover.get().offer(socket, ends);
        }
      } catch (IOException | RuntimeException | LinkageError e) {
        socket.retryLater("the agent could not start: " + e);
      }
    }
  }

  @Override
  public Spin newSpin() {
    SpinPolicy policy = new SpinPolicy();
    return new Spin() {
      @Override
      public void begin(long timeoutNs) {
        policy.begin(timeoutNs);
      }

      @Override
      public boolean again() {
        return policy.again();
      }

      @Override
      public void paid() {
        policy.paid();
      }
    };
  }

  @Override
  public void registerBean(Object server) {
    if (!"false".equals(System.getProperty("verbena.jmx"))) {
      AgentBean.register(server, rules);
    }
  }
}
