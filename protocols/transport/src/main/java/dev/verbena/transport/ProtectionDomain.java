package dev.verbena.transport;

import dev.verbena.core.Device;
import dev.verbena.core.Domain;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A domain, and the memory of other domains that has been registered in it. */
final class ProtectionDomain {
  final Domain domain;
  private final Set<Memory> visitors = ConcurrentHashMap.newKeySet();

  ProtectionDomain(Device device) {
    domain = device.newDomain();
  }

  Set<Memory> visitors() {
    return visitors;
  }

  void close() {
    domain.close();
    visitors.forEach(memory -> memory.forget(this));
  }
}
