package dev.verbena.programs;

import dev.verbena.programs.workloads.GrpcClient;
import dev.verbena.programs.workloads.GrpcServer;
import dev.verbena.programs.workloads.H2Client;
import dev.verbena.programs.workloads.JettyClient;
import dev.verbena.programs.workloads.JettyServer;
import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** What can be run. */
enum Program {
  H2,
  JETTY,
  GRPC,
  KAFKA,
  SPARK,
  SPARK_CLUSTER;

  String title() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  List<Sample> measure(Run run) throws IOException, InterruptedException {
    return switch (this) {
      case H2 -> h2(run);
      case JETTY -> pair(run, List.of(), JettyServer.class, JettyClient.class);
      case GRPC -> pair(run, List.of(), GrpcServer.class, GrpcClient.class);
      case KAFKA -> Kafka.measure(run);
      case SPARK -> new Spark(run).onOneHost();
      case SPARK_CLUSTER -> new Spark(run).inNamespaces();
    };
  }

  /** Runs a server, whose command follows a prefix, and its client. */
  static List<Sample> pair(Run run, List<String> prefix, Class<?> server, Class<?> client)
      throws IOException, InterruptedException {
    String port = Run.freePort();
    run.start("server", Run.join(prefix, Run.java(Run.CLASS_PATH, server.getName(), port)))
        .awaitOutput("listening");
    return run.measure(Run.java(Run.CLASS_PATH, client.getName(), port));
  }

  private static List<Sample> h2(Run run) throws IOException, InterruptedException {
    String port = Run.freePort();
    List<String> server =
        Run.java(Run.CLASS_PATH, "-Dh2.bindAddress=127.0.0.1", "org.h2.tools.Server");
    run.start("server", Run.join(server, List.of("-tcp", "-tcpPort", port, "-ifNotExists")))
        .awaitOutput("TCP server running");
    return run.measure(Run.java(Run.CLASS_PATH, H2Client.class.getName(), port));
  }
}
