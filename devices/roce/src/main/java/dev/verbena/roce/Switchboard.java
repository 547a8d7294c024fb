package dev.verbena.roce;

import dev.verbena.roce.cm.Manager;
import dev.verbena.roce.port.Management;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A port's connection manager, and the listeners that take requests at that port. */
final class Switchboard implements Management.Handler {
  final Manager manager;
  final Map<Long, Door> doors = new ConcurrentHashMap<>();

  private Switchboard(Port port) {
    manager = new Manager(port.address(), port.management()::send, new SecureRandom());
    Manager.attributes().forEach(attribute -> port.management().handle(attribute, this));
  }

  static Switchboard of(Port port) {
    return port.companion(Switchboard.class, Switchboard::new);
  }

  @Override
  public boolean receive(Mad mad, UdpAddress replyTo) {
    Long service = Manager.serviceOf(mad);
    Door door = service == null ? null : doors.get(service);
    return door == null ? manager.receive(mad, replyTo, null) : door.knock(mad, replyTo);
  }

  @Override
  public void bounced(Mad mad, UdpAddress to) {
    manager.bounced(mad, to);
  }
}
