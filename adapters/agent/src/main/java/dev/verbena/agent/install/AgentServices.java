package dev.verbena.agent.install;

import dev.verbena.agent.boot.Services;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.meeting.Ends;
import dev.verbena.agent.meeting.Mover;
import dev.verbena.agent.stat.AgentBean;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.sdp.rules.Rules;
import org.jspecify.annotations.Nullable;

/** Connects the boot classes to the rest of the agent. */
final class AgentServices extends Services {
  private final @Nullable Rules rules;

  AgentServices(@Nullable Rules rules) {
    this.rules = rules;
  }

  @Override
  public void offer(TrackedSocket socket) {
    Ends ends = Ends.of(socket);
    if (ends != null && ends.obstacle(socket, rules) == null) {
      Mover.offer(socket, ends.local(), ends.peer());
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
