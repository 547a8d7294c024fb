package dev.verbena.programs;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectIteration;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.verbena.programs.workloads.Meter;
import java.io.PrintWriter;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Netty's published socket tests, under the agent. docs/sdp.md names those that are left out. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class NettySuiteTest {
  private static final String PACKAGE = "io.netty.testsuite.transport.socket.";

  private static final String WHOLE_CLASSES =
      """
      CompositeBufferGatheringWrite ServerSocketSuspend SocketAutoRead SocketBufRelease
      SocketCancelWrite SocketChannelEOF SocketChannelNotYetConnected SocketCloseForcibly
      SocketConditionalWritability SocketConnect SocketDataReadInitialState SocketEcho
      SocketExceptionHandling SocketFileRegion SocketFixedLengthEcho SocketGatheringWrite
      SocketMultipleConnect SocketObjectEcho SocketReadPending SocketRst
      SocketShutdownOutputByPeer SocketShutdownOutputBySelf SocketSpdyEcho SocketSslGreeting
      SocketSslLargeCertificate SocketStartTls SocketStringEcho WriteBeforeRegistered
      """;

  @Test
  @Timeout(200)
  void theyPassUnchangedAndTheBusyOnesLeaveTcp() throws Exception {
    try (Run run = ProgramsTest.underTheAgent("netty")) {
      String output =
          run.execute(
              "suite",
              Run.java(
                  Run.CLASS_PATH,
                  "-Dio.netty.testsuite.includeOio=false",
                  NettySuiteTest.class.getName()));
      assertTrue(output.matches("(?s).*\\d\\d passed, and [1-9]\\d* bytes left TCP.*"), output);
    }
  }

  public static void main(String[] arguments) throws ClassNotFoundException {
    List<DiscoverySelector> tests = new ArrayList<>();
    for (String name : WHOLE_CLASSES.split("\\s", 0)) {
      tests.add(selectClass(PACKAGE + name + "Test"));
    }
    addCases(tests, "SocketSslEchoTest", IntStream.iterate(12, i -> i < 96, i -> i + 13).toArray());
    addCases(tests, "SocketSslSessionReuseTest", 0);
    // Most of their time is spent waiting.
    long passed = passOrExit(tests, true);
    // This one blocks an event loop until another has worked. All classes take their loops in turn
    // from one group, so beside another class its two ends can get the same one.
    passed += passOrExit(List.of(selectClass(PACKAGE + "SocketHalfClosedTest")), false);
    System.out.printf("%d passed, and %d bytes left TCP%n", passed, Meter.fastBytesHere());
    System.exit(0);
  }

  private static long passOrExit(List<DiscoverySelector> tests, boolean sideBySide) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(tests)
                .configurationParameter(
                    "junit.jupiter.execution.parallel.enabled", String.valueOf(sideBySide))
                .configurationParameter(
                    "junit.jupiter.execution.parallel.mode.classes.default", "concurrent")
                .build(),
            listener);
    TestExecutionSummary summary = listener.getSummary();
    if (summary.getTotalFailureCount() > 0) {
      summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), 8);
      System.exit(1);
    }
    return summary.getTestsSucceededCount();
  }

  private static void addCases(List<DiscoverySelector> tests, String name, int... cases)
      throws ClassNotFoundException {
    Class<?> type = Class.forName(PACKAGE + name);
    for (Method method : type.getMethods()) {
      if (method.isAnnotationPresent(ParameterizedTest.class)) {
        tests.add(selectIteration(selectMethod(type, method), cases));
      }
    }
  }
}
