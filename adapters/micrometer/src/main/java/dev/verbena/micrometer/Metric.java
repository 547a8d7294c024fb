package dev.verbena.micrometer;

import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/** What one bean gives to one meter. */
record Metric(Id id, Reader reader) {
  /**
   * A meter.
   *
   * @param counts whether it is a counter, and not a gauge
   */
  record Id(String name, Tags tags, boolean counts) {}

  /** Reads a bean's value in parts, such as one for each peer, that may come and go. */
  interface Reader {
    Map<String, Long> read() throws JMException;
  }

  /** Returns the metrics of a bean, which are none unless it is verbena's. */
  static List<Metric> allOf(MBeanServer server, ObjectName name) throws JMException {
    Bean bean = new Bean(server, name);
    return switch (name.getDomain() + ":" + name.getKeyProperty("type")) {
      case "dev.verbena:Device" -> ofDevice(bean);
      case "dev.verbena:Agent" -> ofAgent(bean);
      case "dev.verbena.rds:Node" -> ofRdsNode(bean);
      case "dev.verbena.transport:Transport" -> ofTransport(bean);
      default -> List.of();
    };
  }

  private static List<Metric> ofDevice(Bean bean) throws JMException {
    Tags tags = Tags.of("device", ObjectName.unquote(bean.name.getKeyProperty("name")));
    List<Metric> metrics = new ArrayList<>();
    for (MBeanAttributeInfo each : bean.server.getMBeanInfo(bean.name).getAttributes()) {
      if (each.getType().equals(Long.class.getName())) {
        metrics.add(counter("device", each.getName(), tags, bean.number(each.getName())));
      }
    }
    metrics.add(gauge("device", "QueuePairs", tags, bean.rowCount("QueuePairs")));
    metrics.add(
        gauge("device", "SendsQueued", tags, bean.column("QueuePairs", "Id", "SendsQueued")));
    return metrics;
  }

  private static List<Metric> ofAgent(Bean bean) {
    List<Metric> metrics = new ArrayList<>();
    for (String name : List.of("FastSockets", "TcpSockets")) {
      metrics.add(gauge("agent", name, Tags.empty(), bean.number(name)));
    }
    for (String name : List.of("MovedSockets", "FastBytesSent", "FastBytesReceived")) {
      metrics.add(counter("agent", name, Tags.empty(), bean.number(name)));
    }
    return metrics;
  }

  private static List<Metric> ofTransport(Bean bean) {
    return List.of(
        gauge("transport", "Peers", Tags.empty(), bean.number("Peers")),
        counter("transport", "Errors", Tags.empty(), bean.number("Errors")),
        counter(
            "transport", "CallbacksThatThrew", Tags.empty(), bean.number("CallbacksThatThrew")));
  }

  private static List<Metric> ofRdsNode(Bean bean) throws JMException {
    Tags tags =
        Tags.of("node", bean.get("Address").toString(), "carrier", bean.get("Carrier").toString());
    List<Metric> metrics = new ArrayList<>();
    for (String name :
        List.of(
            "sent",
            "retransmitted",
            "received",
            "duplicates",
            "undeliverable",
            "connections",
            "restarts")) {
      metrics.add(counter("rds", name, tags, bean.column("Peers", "address", name)));
    }
    metrics.add(gauge("rds", "peers", tags, bean.rowCount("Peers")));
    metrics.add(gauge("rds", "unfinished", tags, bean.column("Peers", "address", "unfinished")));
    metrics.add(gauge("rds", "unreadBytes", tags, bean.column("Sockets", "port", "bytes")));
    return metrics;
  }

  private static Metric counter(String source, String name, Tags tags, Reader reader) {
    return new Metric(new Id(meterName(source, name), tags, true), reader);
  }

  private static Metric gauge(String source, String name, Tags tags, Reader reader) {
    return new Metric(new Id(meterName(source, name), tags, false), reader);
  }

  private static String meterName(String source, String camelCase) {
    return "verbena."
        + source
        + "."
        + camelCase.replaceAll("\\B([A-Z])", ".$1").toLowerCase(Locale.ROOT);
  }

  private record Bean(MBeanServer server, ObjectName name) {
    Object get(String attribute) throws JMException {
      return server.getAttribute(name, attribute);
    }

    Reader number(String attribute) {
      return () -> Map.of("", ((Number) get(attribute)).longValue());
    }

    Reader rowCount(String table) {
      return () -> Map.of("", (long) ((CompositeData[]) get(table)).length);
    }

    Reader column(String table, String key, String column) {
      return () -> {
        Map<String, Long> values = new HashMap<>();
        for (CompositeData row : (CompositeData[]) get(table)) {
          values.put(row.get(key).toString(), ((Number) row.get(column)).longValue());
        }
        return values;
      };
    }
  }
}
