package dev.verbena.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;

/**
 * Binds the counters of this process's devices, transports, RDS nodes and agent to a registry, also
 * of those that open later. They are read through JMX when the registry asks, so the data path pays
 * nothing.
 */
public final class VerbenaMetrics implements MeterBinder, AutoCloseable {
  private final List<RegistryBinding> bindings = new ArrayList<>();

  /** Makes a binder that is bound to no registry yet. */
  public VerbenaMetrics() {}

  /** Adds the meters. It starts the platform MBean server, if nothing has. */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    bindings.add(RegistryBinding.start(registry));
  }

  /** Removes the meters from every registry. */
  @Override
  public synchronized void close() {
    bindings.forEach(RegistryBinding::close);
    bindings.clear();
  }
}
