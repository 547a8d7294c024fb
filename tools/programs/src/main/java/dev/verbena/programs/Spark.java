package dev.verbena.programs;

import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** A standalone master, two workers with one core each, and a driver beside the master. */
final class Spark {
  private static final int HOSTS = 3;

  private final Run run;
  private final Download download;
  private final List<String> java;

  Spark(Run run) throws IOException, InterruptedException {
    this.run = run;
    download = Download.of("spark", "SparkClient");
    java = Run.join(Run.java(download.classPath()), moduleOptions());
    run.environment.put("SPARK_HOME", download.home().toString());
    run.environment.put("SPARK_SCALA_VERSION", "2.13");
    run.environment.put("SPARK_LOCAL_DIRS", run.data().toString());
    run.environment.put("JAVA_HOME", System.getProperty("java.home"));
  }

  List<Sample> onOneHost() throws IOException, InterruptedException {
    return measure(Collections.nCopies(HOSTS, new Host("127.0.0.1", List.of())), true);
  }

  List<Sample> inNamespaces() throws IOException, InterruptedException {
    return measure(Host.inNamespaces(run, HOSTS), false);
  }

  private List<Sample> measure(List<Host> hosts, boolean oneHost)
      throws IOException, InterruptedException {
    Host first = hosts.getFirst();
    String port = Run.freePort();
    String master = "spark://" + first.address() + ":" + port;
    List<String> common = List.of("--webui-port", "0");
    List<String> startMaster =
        on(
            first,
            "-Dspark.master.rest.enabled=false",
            "org.apache.spark.deploy.master.Master",
            "--port",
            port);
    run.start("master", Run.join(startMaster, common)).awaitOutput("elected leader");
    for (int i = 1; i < HOSTS; i++) {
      String work = run.data().resolve("worker" + i).toString();
      List<String> worker =
          on(hosts.get(i), "org.apache.spark.deploy.worker.Worker", "--cores", "1", "-d", work);
      run.start("worker" + i, Run.join(Run.join(worker, common), List.of(master)))
          .awaitOutput("Successfully registered");
    }
    return run.measure(
        on(
            first,
            "-Dspark.master=" + master,
            "-Dspark.ui.port=0",
            "-Dspark.executor.extraClassPath=" + download.clientClassPath(),
            // Executors of one host would read each other's files, and use no socket.
            "-Dspark.shuffle.readHostLocalDisk=" + !oneHost,
            "SparkClient",
            String.valueOf(oneHost)));
  }

  private List<String> on(Host host, String... words) {
    List<String> variables =
        List.of(
            "env", "SPARK_LOCAL_IP=" + host.address(), "SPARK_LOCAL_HOSTNAME=" + host.address());
    return Run.join(Run.join(host.prefix(), variables), Run.join(java, List.of(words)));
  }

  /** Returns the flags that Spark's start scripts give every JVM. */
  private List<String> moduleOptions() throws IOException {
    try (DirectoryStream<Path> jars =
            Files.newDirectoryStream(download.home().resolve("jars"), "spark-launcher*");
        URLClassLoader loader =
            new URLClassLoader(new URL[] {jars.iterator().next().toUri().toURL()})) {
      Class<?> options = loader.loadClass("org.apache.spark.launcher.JavaModuleOptions");
      return List.of((String[]) options.getMethod("defaultModuleOptionArray").invoke(null));
    } catch (ReflectiveOperationException e) {
      throw new IOException("This Spark does not say which flags its JVMs need", e);
    }
  }
}
