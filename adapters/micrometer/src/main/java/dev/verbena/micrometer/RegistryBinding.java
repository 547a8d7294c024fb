package dev.verbena.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerNotification;
import javax.management.Notification;
import javax.management.NotificationListener;
import javax.management.ObjectName;

/** Keeps one registry's meters in step with the beans that come and go. */
final class RegistryBinding implements NotificationListener {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final MeterRegistry registry;

  // Guarded by this. A registry refers to a meter's source only weakly.
  private final Map<Metric.Id, Sum> sums = new HashMap<>();
  private final List<Meter> meters = new ArrayList<>();
  private boolean closed;

  private RegistryBinding(MeterRegistry registry) {
    this.registry = registry;
  }

  static RegistryBinding start(MeterRegistry registry) {
    RegistryBinding binding = new RegistryBinding(registry);
    try {
      binding.server.addNotificationListener(
          MBeanServerDelegate.DELEGATE_NAME, binding, null, null);
    } catch (JMException e) {
      throw new IllegalStateException("The platform MBean server has no delegate", e);
    }
    binding.server.queryNames(null, null).forEach(binding::add);
    return binding;
  }

  @Override
  public void handleNotification(Notification event, Object unused) {
    if (event instanceof MBeanServerNotification change) {
      if (change.getType().equals(MBeanServerNotification.REGISTRATION_NOTIFICATION)) {
        add(change.getMBeanName());
      } else {
        remove(change.getMBeanName());
      }
    }
  }

  void close() {
    try {
      server.removeNotificationListener(MBeanServerDelegate.DELEGATE_NAME, this);
    } catch (JMException e) {
      throw new IllegalStateException("The platform MBean server has lost a listener", e);
    }
    synchronized (this) {
      closed = true;
      meters.forEach(registry::remove);
    }
  }

  private void add(ObjectName bean) {
    try {
      Metric.allOf(server, bean).forEach(metric -> add(bean, metric));
    } catch (JMException _) {
      // It has closed already.
    }
  }

  private synchronized void add(ObjectName bean, Metric metric) {
    if (!closed) {
      sums.computeIfAbsent(metric.id(), this::register).add(bean, metric.reader());
    }
  }

  private synchronized void remove(ObjectName bean) {
    sums.values().forEach(sum -> sum.remove(bean));
  }

  private Sum register(Metric.Id id) {
    Sum sum = new Sum();
    meters.add(
        id.counts()
            ? FunctionCounter.builder(id.name(), sum, Sum::total).tags(id.tags()).register(registry)
            : Gauge.builder(id.name(), sum, Sum::level).tags(id.tags()).register(registry));
    return sum;
  }
}
