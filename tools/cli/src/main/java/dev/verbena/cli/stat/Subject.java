package dev.verbena.cli.stat;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import com.sun.tools.attach.VirtualMachineDescriptor;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A JVM of this user on this host, and the devices that it has open. */
@SuppressWarnings("BanJNDI") // The address is that of a JVM of this user's, which gave it itself.
public final class Subject implements AutoCloseable {
  private static final String AGENT = "dev.verbena:type=Agent";
  private static final String PATIENCE_MS = "10000";
  private static final long REGISTRATION_NS = 2_000_000_000;

  private final JMXConnector connector;

  public Subject(long pid) {
    // Attaching signals the process, which would end one that is no JVM.
    VirtualMachineDescriptor jvm =
        others()
            .filter(each -> each.id().equals(Long.toString(pid)))
            .findAny()
            .orElseThrow(
                () ->
                    new RdmaException(
                        Reason.UNREACHABLE,
                        "No JVM of this user has the process id " + pid,
                        choices()));
    System.setProperty("sun.rmi.transport.tcp.responseTimeout", PATIENCE_MS);
    System.setProperty("sun.rmi.transport.tcp.handshakeTimeout", PATIENCE_MS);
    try {
      VirtualMachine attached = VirtualMachine.attach(jvm);
      try {
        connector =
            JMXConnectorFactory.connect(new JMXServiceURL(attached.startLocalManagementAgent()));
      } finally {
        attached.detach();
      }
      awaitDevices();
    } catch (AttachNotSupportedException | IOException e) {
      throw new RdmaException(
          Reason.UNREACHABLE,
          "Cannot attach to process " + pid + ": " + e.getMessage(),
          "Run this as its user. It must not be stopped, or have -XX:+DisableAttachMechanism.");
    }
  }

  /** Says which processes could be watched. */
  public static String choices() {
    String list =
        others()
            .map(jvm -> "%n  %s %.100s".formatted(jvm.id(), jvm.displayName()))
            .collect(Collectors.joining());
    return list.isEmpty() ? "No other JVM of this user is running." : "Name one of:" + list;
  }

  /** Returns each device, followed by its queue pairs. */
  List<Reading> read() throws IOException, JMException {
    MBeanServerConnection beans = connector.getMBeanServerConnection();
    List<Reading> readings = new ArrayList<>();
    for (ObjectName name :
        new TreeSet<>(beans.queryNames(new ObjectName("dev.verbena:type=Device,*"), null))) {
      try {
        readDevice(beans, name, readings);
      } catch (InstanceNotFoundException _) {
        // The device has just closed.
      }
    }
    return readings;
  }

  /** Returns the beans whose names fit a pattern. */
  public <T> List<T> beans(String pattern, Class<T> type) throws IOException, JMException {
    MBeanServerConnection beans = connector.getMBeanServerConnection();
    return beans.queryNames(new ObjectName(pattern), null).stream()
        .sorted()
        .map(name -> JMX.newMXBeanProxy(beans, name, type))
        .toList();
  }

  @Override
  public void close() {
    try {
      connector.close();
    } catch (IOException _) {
      // The process has gone, and its end of the connection with it.
    }
  }

  boolean hasAgent() throws IOException, JMException {
    return connector.getMBeanServerConnection().isRegistered(new ObjectName(AGENT));
  }

  List<AgentSocket> sockets() throws IOException, JMException {
    if (!hasAgent()) {
      return List.of();
    }
    Object all =
        connector.getMBeanServerConnection().getAttribute(new ObjectName(AGENT), "Sockets");
    return Stream.of((CompositeData[]) all).map(AgentSocket::of).toList();
  }

  private static void readDevice(
      MBeanServerConnection beans, ObjectName name, List<Reading> readings)
      throws IOException, JMException {
    String[] names =
        Stream.of(beans.getMBeanInfo(name).getAttributes())
            .map(MBeanAttributeInfo::getName)
            .toArray(String[]::new);
    Map<String, Object> totals = new TreeMap<>();
    beans
        .getAttributes(name, names)
        .asList()
        .forEach(each -> totals.put(each.getName(), each.getValue()));
    long now = System.nanoTime();
    String device = ObjectName.unquote(name.getKeyProperty("name"));
    CompositeData[] queuePairs =
        totals.remove("QueuePairs") instanceof CompositeData[] all ? all : new CompositeData[0];
    readings.add(new Reading(name.toString(), device, totals, now));
    for (CompositeData queuePair : queuePairs) {
      Map<String, Object> values = new TreeMap<>();
      queuePair.getCompositeType().keySet().forEach(key -> values.put(key, queuePair.get(key)));
      readings.add(new Reading(name + "/" + values.get("Id"), device, values, now));
    }
  }

  private static Stream<VirtualMachineDescriptor> others() {
    String own = Long.toString(ProcessHandle.current().pid());
    return VirtualMachine.list().stream().filter(jvm -> !jvm.id().equals(own));
  }

  /** A program shows its devices half a second after its MBean server starts, which may be now. */
  private void awaitDevices() throws IOException {

    for (long startNs = System.nanoTime();
        System.nanoTime() - startNs < REGISTRATION_NS;
        LockSupport.parkNanos(50_000_000)) {
      if (connector.getMBeanServerConnection().queryNames(null, null).stream()
          .anyMatch(name -> name.getDomain().equals("dev.verbena"))) {
        LockSupport.parkNanos(50_000_000);
        return;
      }
    }
  }
}
