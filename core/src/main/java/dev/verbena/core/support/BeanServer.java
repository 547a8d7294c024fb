package dev.verbena.core.support;

import dev.verbena.runtime.Log;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** The platform's MBean server, for a {@link Beans.Registration} alone to use. */
public final class BeanServer {
  private static final AtomicLong SERIAL = new AtomicLong();

  private BeanServer() {}

  /** As {@link #register(String, Object)}, for an MXBean. */
  public static <T> Runnable register(String name, T bean, Class<T> type) {
    return register(name, new StandardMBean(bean, type, true));
  }

  /** Registers a bean under a name and a new {@code id}, and returns what undoes that. */
  public static Runnable register(String name, Object bean) {
    while (true) {
      try {
        ObjectName id = new ObjectName(name + ",id=" + SERIAL.incrementAndGet());
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, id);
        return () -> unregister(id);
      } catch (InstanceAlreadyExistsException _) {
        // Another class loader's copy of the library has this number.
      } catch (JMException e) {
        Log.warning("JMX refused " + name, e);
        return () -> {};
      }
    }
  }

  private static void unregister(ObjectName id) {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(id);
    } catch (JMException _) {
      // A JMX client has removed it already.
    }
  }
}
