package dev.verbena.agent.strict;

import dev.verbena.agent.boot.StrictSocket;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.stream.Policy;

/** Installs SDP for rules that ask for it on the wire. */
public final class StrictSdp implements StrictSocket.Factory {
  private static final String PROVIDER = "java.nio.channels.spi.SelectorProvider";

  private final Policy policy;

  private StrictSdp(Policy policy) {
    this.policy = policy;
  }

  public static void install(Rules rules) {
    StrictSocket.install(new StrictSdp(new Policy(devices(), rules)));
    // Only epoll selectors see SDP sockets, and they behave as these do.
    if ("sun.nio.ch.PollSelectorProvider".equals(System.getProperty(PROVIDER))) {
      System.clearProperty(PROVIDER);
    }
  }

  @Override
  public StrictSocket create(TrackedSocket socket) {
    return new RuledSocket(policy, socket);
  }

  private static Devices devices() {
    String name = System.getProperty("verbena.sdp.device");
    try {
      return name == null ? Devices.automatic() : Devices.named(name, DeviceOptions.defaults());
    } catch (RdmaException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
