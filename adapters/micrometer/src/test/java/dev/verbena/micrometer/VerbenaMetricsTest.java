package dev.verbena.micrometer;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.PATIENCE;
import static dev.verbena.harness.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import com.sun.net.httpserver.HttpServer;
import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.rds.Envelope;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.rds.RdsSocket;
import dev.verbena.testkit.ConnectedPair;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class VerbenaMetricsTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final VerbenaMetrics metrics = new VerbenaMetrics();

  /** The attributes of the agent's bean. */
  public interface AgentMXBean {
    default long getFastSockets() {
      return 1;
    }

    default long getTcpSockets() {
      return 2;
    }

    default long getMovedSockets() {
      return 3;
    }

    default long getFastBytesSent() {
      return 4;
    }

    default long getFastBytesReceived() {
      return 5;
    }
  }

  @BeforeEach
  void bind() {
    metrics.bindTo(registry);
  }

  @AfterEach
  void closingRemovesEveryMeter() {
    metrics.close();
    assertEquals(List.of(), registry.getMeters());
  }

  @Test
  void aPrometheusServerScrapesADevicesTraffic(@TempDir Path folder) throws Exception {
    HttpServer target = HttpServer.create(ANY_PORT, 0);
    target.createContext(
        "/metrics",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, 0);
            registry.scrape(exchange.getResponseBody());
          }
        });
    target.start();
    try (ConnectedPair pair = ConnectedPair.open("shm", LOOPBACK)) {
      send(pair, 1234);
      int port = freePort();
      Process prometheus = startPrometheus(folder, port, target.getAddress().getPort());
      try {
        String answer = "";
        for (long start = System.nanoTime(); !answer.contains("\"value\""); ) {
          assertTrue(
              System.nanoTime() - start < 3 * PATIENCE.toNanos()
                  && !prometheus.waitFor(Duration.ofMillis(100)),
              answer + "\n" + Files.readString(folder.resolve("log")));
          answer = query(port, "verbena_device_bytes_sent_total");
        }
        assertTrue(answer.matches(".*\"device\":\"shm\".*,\"1234\"].*"), answer);
      } finally {
        prometheus.destroyForcibly().waitFor();
      }
    } finally {
      target.stop(0);
    }
  }

  @Test
  void aCounterOutlivesItsDeviceAndAGaugeDoesNot() throws Exception {
    for (int round = 1; round <= 2; round++) {
      try (ConnectedPair pair = ConnectedPair.open("shm", LOOPBACK)) {
        send(pair, 100);
        assertScraped("verbena_device_bytes_sent_total{device=\"shm\"} " + round + "00.0");
        assertScraped("verbena_device_queue_pairs{device=\"shm\"} 2.0");
      }
      assertScraped("verbena_device_bytes_sent_total{device=\"shm\"} " + round + "00.0");
      assertScraped("verbena_device_queue_pairs{device=\"shm\"} 0.0");
    }
  }

  @Test
  void aTransportShowsItsPeersAndTheirFailures() throws Exception {
    try (Transport transport = Transport.open("shm")) {
      Peer peer = transport.newPeer();
      assertScraped("verbena_transport_peers 1.0");
      assertTrue(
          peer.receive(
              transport.allocate(8),
              (_, _) -> {},
              (_, _, failure) -> {
                throw failure;
              }));
      peer.close();
      assertScraped("verbena_transport_peers 0.0");
      assertScraped("verbena_transport_errors_total 1.0");
      assertScraped("verbena_transport_callbacks_that_threw_total 1.0");
    }
  }

  @Test
  void anRdsNodeShowsItsMessages() throws Exception {
    RdsOptions options = RdsOptions.defaults().carrierPort(freePort());
    try (RdsNode sender = RdsNode.open(LOOPBACK, options);
        RdsNode receiver = RdsNode.open(InetAddress.ofLiteral("127.0.0.2"), options)) {
      RdsSocket inbox = receiver.bind(4000);
      sender.bind(0).send(ByteBuffer.allocate(10), inbox.address());
      until(
          () ->
              registry.get("verbena.rds.unread.bytes").tag("node", "127.0.0.2").gauge().value()
                  >= 10);
      assertTrue(inbox.receive(ByteBuffer.allocate(10), new Envelope(), PATIENCE));
      assertScraped("verbena_rds_unread_bytes{carrier=\"shm\",node=\"127.0.0.2\"} 0.0");
      assertScraped("verbena_rds_peers{carrier=\"shm\",node=\"127.0.0.1\"} 1.0");
      assertScraped("verbena_rds_received_total{carrier=\"shm\",node=\"127.0.0.2\"} 1.0");
    }
  }

  @Test
  void anAgentThatWasThereFirstIsBound() throws Exception {
    metrics.close();
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("dev.verbena:type=Agent");
    server.registerMBean(new AgentMXBean() {}, name);
    try {
      metrics.bindTo(registry);
      assertScraped("verbena_agent_fast_sockets 1.0");
      assertScraped("verbena_agent_tcp_sockets 2.0");
      assertScraped("verbena_agent_moved_sockets_total 3.0");
      assertScraped("verbena_agent_fast_bytes_sent_total 4.0");
      assertScraped("verbena_agent_fast_bytes_received_total 5.0");
    } finally {
      server.unregisterMBean(name);
    }
  }

  private void assertScraped(String line) {
    String text = registry.scrape();
    assertTrue(text.lines().anyMatch(line::equals), () -> line + " is not in\n" + text);
  }

  private static void send(ConnectedPair pair, int size) throws InterruptedException {
    Connection client = pair.client();
    assertTrue(pair.server().receive(1, pair.server().domain().allocate(size)));
    assertTrue(client.work(1).data(client.domain().allocate(size)).send());
    assertEquals(1, pair.server().completions().await(PATIENCE, Completion::check));
  }

  private static Process startPrometheus(Path folder, int port, int targetPort) throws IOException {
    Files.writeString(
        folder.resolve("prometheus.yml"),
        """
        scrape_configs:
          - job_name: verbena
            scrape_interval: 1s
            static_configs: [{targets: ['127.0.0.1:%d']}]
        """
            .formatted(targetPort));
    try {
      return new ProcessBuilder(
              "prometheus",
              "--config.file=prometheus.yml",
              "--storage.tsdb.path=data",
              "--web.listen-address=127.0.0.1:" + port)
          .directory(folder.toFile())
          .redirectErrorStream(true)
          .redirectOutput(folder.resolve("log").toFile())
          .start();
    } catch (IOException _) {
      return abort("It needs 'prometheus' on the PATH");
    }
  }

  /** Returns the answer, or why there is none yet. */
  private static String query(int port, String expression) {
    URI uri = URI.create("http://127.0.0.1:" + port + "/api/v1/query?query=" + expression);
    try (InputStream answer = uri.toURL().openStream()) {
      return new String(answer.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, LOOPBACK)) {
      return probe.getLocalPort();
    }
  }
}
