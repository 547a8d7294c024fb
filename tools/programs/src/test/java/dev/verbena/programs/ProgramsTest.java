package dev.verbena.programs;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.verbena.programs.workloads.JettyClient;
import dev.verbena.programs.workloads.JettyServer;
import dev.verbena.programs.workloads.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The clients check every result, and run until their traffic has left TCP. Nothing is timed. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class ProgramsTest {
  static Run underTheAgent(String name) throws IOException {
    return new Run(
        Path.of("target/test-logs", name), Path.of(System.getProperty("verbena.agent")), 0, 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "JETTY", "GRPC"})
  void anUnchangedProgramWorksAndLeavesTcp(Program program) throws Exception {
    try (Run run = underTheAgent(program.title())) {
      assertLeftTcp(program.measure(run));
    }
  }

  /** As in a pod: processes, IPC and /dev/shm of its own, and the client's network. */
  @Test
  void aServerInAContainerOfItsOwnLeavesTcp() throws Exception {
    List<String> container =
        List.of(
            "unshare",
            "--pid",
            "--ipc",
            "--fork",
            "--kill-child",
            "--mount-proc",
            "sh",
            "-c",
            "mount -t tmpfs none /dev/shm && exec \"$@\"",
            "sh");
    assumeTrue(
        new ProcessBuilder(Run.join(container, List.of("true"))).start().waitFor() == 0,
        "Making namespaces needs root");
    try (Run run = underTheAgent("container")) {
      assertLeftTcp(Program.pair(run, container, JettyServer.class, JettyClient.class));
    }
  }

  private static void assertLeftTcp(List<Sample> samples) {
    assertFalse(samples.isEmpty());
    for (Sample sample : samples) {
      assertTrue(sample.leftTcp() || !sample.figure().leavesTcp(), sample.toString());
    }
  }
}
