package dev.verbena.roce;

import dev.verbena.roce.cm.ConnectionManager;
import dev.verbena.roce.port.Management;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A port's connection manager, and the listeners that take requests at that port. */
final class ListenerRegistry implements Management.Handler {
  final ConnectionManager manager;
  final Map<Long, ListenBinding> bindings = new ConcurrentHashMap<>();

  private ListenerRegistry(Port port) {
    manager = new ConnectionManager(port.address(), port.management()::send, new SecureRandom());
    ConnectionManager.attributes().forEach(attribute -> port.management().handle(attribute, this));
  }

  static ListenerRegistry of(Port port) {
    return port.attachment(ListenerRegistry.class, ListenerRegistry::new);
  }

  @Override
  public boolean receive(Mad mad, UdpAddress replyTo) {
    Long service = ConnectionManager.serviceOf(mad);
    ListenBinding binding = service == null ? null : bindings.get(service);
    return binding == null ? manager.receive(mad, replyTo, null) : binding.receive(mad, replyTo);
  }

  @Override
  public void bounced(Mad mad, UdpAddress to) {
    manager.bounced(mad, to);
  }
}
