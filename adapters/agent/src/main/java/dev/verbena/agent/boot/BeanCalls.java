package dev.verbena.agent.boot;

import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;

/** Adds the agent's bean when the platform's MBean server is made, which few programs ask for. */
public final class BeanCalls {
  private BeanCalls() {}

  public static MBeanServer createMBeanServer() {
    MBeanServer server = MBeanServerFactory.createMBeanServer();
    Services.get().registerBean(server);
    return server;
  }
}
