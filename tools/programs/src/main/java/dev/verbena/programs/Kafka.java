package dev.verbena.programs;

import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** One broker that is its own controller, and a client. */
final class Kafka {
  private static final String CLUSTER_ID = "dmVyYmVuYS1wcm9ncmFtcw";

  /** What Kafka's start script gives a broker. */
  private static final List<String> BROKER_FLAGS =
      List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20");

  private Kafka() {}

  static List<Sample> measure(Run run) throws IOException, InterruptedException {
    String classPath = Download.of("kafka", "KafkaClient").classPath();
    String port = Run.freePort();
    String controller = Run.freePort();
    String settings =
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://127.0.0.1:%s,CONTROLLER://127.0.0.1:%s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@127.0.0.1:%s
        log.dirs=%s
        """
            .formatted(port, controller, controller, run.data().resolve("log"));
    String file = Files.writeString(run.data().resolve("server.properties"), settings).toString();
    run.execute(
        "format",
        Run.java(classPath, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", file));
    run.start(
        "broker",
        Run.join(Run.join(Run.java(classPath), BROKER_FLAGS), List.of("kafka.Kafka", file)));
    return run.measure(Run.java(classPath, "KafkaClient", port));
  }
}
