package dev.verbena.core.spi;

import dev.verbena.core.Connection;
import dev.verbena.core.Counter;
import dev.verbena.core.RdmaException;
import dev.verbena.core.support.BeanServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/**
 * An open device as JMX sees it. It is dynamic and uses open types alone, so no package need be
 * exported for it and a client needs none of our classes. Reading it takes no lock of the data
 * path.
 */
final class DeviceBean implements DynamicMBean {
  private static final String QUEUE_PAIRS = "QueuePairs";
  private static final Map<String, Counter> COUNTERS = new LinkedHashMap<>();

  static {
    Stream.of(Counter.values()).forEach(counter -> COUNTERS.put(attribute(counter), counter));
  }

  private final AbstractDevice device;

  private DeviceBean(AbstractDevice device) {
    this.device = device;
  }

  /** Registers a device, and returns what undoes that. A failure costs only the monitoring. */
  static Runnable register(AbstractDevice device) {
    return BeanServer.register(
        "dev.verbena:type=Device,name=" + ObjectName.quote(device.name()), new DeviceBean(device));
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    if (!name.equals(QUEUE_PAIRS) && !COUNTERS.containsKey(name)) {
      throw new AttributeNotFoundException(name);
    }
    return value(name);
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    return new AttributeList(
        Stream.of(names)
            .filter(name -> name.equals(QUEUE_PAIRS) || COUNTERS.containsKey(name))
            .map(name -> new Attribute(name, value(name)))
            .toList());
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature)
      throws ReflectionException {
    throw new ReflectionException(new NoSuchMethodException(action));
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    List<MBeanAttributeInfo> attributes = new ArrayList<>();
    COUNTERS.forEach(
        (name, counter) ->
            attributes.add(readOnly(name, Long.class, "The total of Counter." + counter)));
    attributes.add(
        readOnly(
            QUEUE_PAIRS, CompositeData[].class, "The open connections and datagram endpoints"));
    return new MBeanInfo(
        getClass().getName(),
        "The " + device.name() + " device",
        attributes.toArray(MBeanAttributeInfo[]::new),
        null,
        null,
        null);
  }

  private Object value(String name) {
    Counter counter = COUNTERS.get(name);
    return counter != null
        ? device.count(counter)
        : device.queuePairs().stream().map(DeviceBean::describe).toArray(CompositeData[]::new);
  }

  private static CompositeData describe(AbstractQueuePair queuePair) {
    Map<String, Object> items = new LinkedHashMap<>();
    items.put("Id", queuePair.serial());
    if (queuePair instanceof AbstractConnection connection) {
      items.put("Peer", connection.peerName());
      items.put("State", connection.state().toString());
    } else {
      items.put("Peer", "datagrams");
      items.put(
          "State",
          (queuePair.failure().isEmpty()
                  ? Connection.State.CONNECTED
                  : Connection.State.DISCONNECTED)
              .toString());
    }
    items.put("Failure", queuePair.failure().map(RdmaException::problem).orElse(""));
    items.put("SendsQueued", (long) queuePair.sendsQueued());
    items.put("SendDepth", (long) queuePair.queues().options().sendDepth());
    items.put("ReceivesQueued", (long) queuePair.receivesQueued());
    items.put("ReceiveDepth", (long) queuePair.queues().options().receiveDepth());
    COUNTERS.forEach((name, counter) -> items.put(name, queuePair.count(counter)));

    String[] names = items.keySet().toArray(String[]::new);
    Function<Object, OpenType<?>> type =
        item -> item instanceof Long ? SimpleType.LONG : SimpleType.STRING;
    OpenType<?>[] types = items.values().stream().map(type).toArray(OpenType<?>[]::new);
    try {
      return new CompositeDataSupport(
          new CompositeType("QueuePair", "A queue pair", names, names, types), items);
    } catch (OpenDataException e) {
      throw new AssertionError(e);
    }
  }

  private static MBeanAttributeInfo readOnly(String name, Class<?> type, String description) {
    return new MBeanAttributeInfo(name, type.getName(), description, true, false, false);
  }

  private static String attribute(Counter counter) {
    return Stream.of(counter.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
