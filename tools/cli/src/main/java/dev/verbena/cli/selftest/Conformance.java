package dev.verbena.cli.selftest;

import dev.verbena.cli.support.DeviceChoice;
import dev.verbena.cli.support.Ends;
import dev.verbena.cli.support.Progress;
import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.testkit.conformance.DeviceConformance;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.CancellationToken;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.LauncherExecutionRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the test kit's conformance suite between two ends.
 *
 * @param plainIwarp whether the device follows iWARP's rules, which promise less than InfiniBand's
 * @param infiniBand whether its link is InfiniBand
 */
record Conformance(Ends ends, boolean plainIwarp, boolean infiniBand) {
  /** Each failure may take a timeout of 20 seconds, and later ones seldom say anything new. */
  private static final int MOST_FAILURES = 10;

  private static final Logger SUITE_LOG = Logger.getLogger("dev.verbena.testkit");

  /** JUnit makes the subject, and can pass it nothing. */
  private static volatile @Nullable Conformance running;

  static Conformance of(Device device, Ends ends) {
    return new Conformance(
        ends,
        !device.supports(Capability.RECEIVER_NOT_READY_RETRY),
        Device.list().stream()
            .anyMatch(
                each ->
                    each.name().equals(device.name())
                        && each.description().startsWith("InfiniBand through")));
  }

  void run(Pattern only, SelftestReport report) throws InterruptedException {
    running = this;
    long seed = Long.getLong("verbena.conformance.seed", ThreadLocalRandom.current().nextLong());
    System.setProperty("verbena.conformance.seed", Long.toString(seed));
    report.note("seed: -Dverbena.conformance.seed=" + seed);
    SUITE_LOG.setLevel(Level.WARNING);
    System.setProperty("verbena.conformance.launcher", String.join(" ", ends.launcher()));

    // One check takes 5 GiB of real memory, and those in one process need the far address here.
    String leftOut = "FiveGibibyteAllocation" + (ends.launcher().isEmpty() ? "" : "|one process");
    CancellationToken cancellation = CancellationToken.create();
    Listener listener = new Listener(report, cancellation);
    LauncherExecutionRequest request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(Subject.class))
            .configurationParameter(
                "verbena.conformance.only",
                "^(?!.*(?:" + leftOut + ")).*(?:" + only.pattern() + ")")
            .configurationParameter("junit.jupiter.execution.timeout.default", "120s")
            .forExecution()
            .cancellationToken(cancellation)
            .listeners(listener)
            .build();
    // JUnit clears the interrupts of its thread, by which Ctrl-C arrives.
    Thread suite =
        Thread.ofPlatform()
            .daemon()
            .name("selftest")
            .start(() -> LauncherFactory.create().execute(request));
    try (Progress _ = new Progress("checks:", report::checks)) {
      suite.join();
    } finally {
      cancellation.cancel();
    }
    if (!listener.ranAny) {
      report.stop("No conformance check ran. See --only.");
    }
  }

  private static final class Listener implements TestExecutionListener {
    private final SelftestReport report;
    private final CancellationToken cancellation;
    private boolean ranAny;
    private int failures;

    Listener(SelftestReport report, CancellationToken cancellation) {
      this.report = report;
      this.cancellation = cancellation;
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      if (cancellation.isCancellationRequested()) {
        return;
      }
      ranAny |= test.isTest();
      Throwable thrown = result.getThrowable().orElse(null);
      if (result.getStatus() == TestExecutionResult.Status.FAILED) {
        report.failed(name(test), Objects.requireNonNull(thrown));
        if (++failures == MOST_FAILURES) {
          cancellation.cancel();
          report.stop("It stopped after " + MOST_FAILURES + " failures. --only runs other checks.");
        }
      } else if (thrown != null) {
        report.skipped(
            name(test), String.valueOf(thrown.getMessage()).replace("Assumption failed: ", ""));
      } else if (test.isTest()) {
        report.passed(name(test), "", null);
      }
    }

    /** Returns the name that {@code --only} searches. The suite itself fails only for a leak. */
    private static String name(TestIdentifier test) {
      return test.getSource().orElse(null) instanceof MethodSource source
          ? "%s.%s[%s]"
              .formatted(
                  source.getJavaClass().getSimpleName(),
                  source.getMethodName(),
                  test.getDisplayName())
          : "Suite";
    }
  }

  /** The suite, as the command's options describe it. */
  static final class Subject extends DeviceConformance {
    private final Conformance conformance = Objects.requireNonNull(running);
    private final Ends ends = conformance.ends;

    @Override
    protected String device() {
      return ends.device();
    }

    @Override
    protected InetAddress address() {
      return ends.address();
    }

    @Override
    protected DeviceOptions options() {
      return optionsAt(address());
    }

    @Override
    protected String farDevice() {
      return ends.peerDevice();
    }

    @Override
    protected InetAddress farAddress() {
      return ends.peerAddress();
    }

    @Override
    protected DeviceOptions farOptions() {
      return optionsAt(farAddress());
    }

    @Override
    protected double workScale() {
      return 0.02;
    }

    @Override
    protected boolean pinsMemory() {
      return usesCard();
    }

    @Override
    protected Map<String, String> cannotPass() {
      Map<String, String> excuses = new HashMap<>();
      if (usesCard()) {
        excuses.put("aMemberHearsItselfUnlessLoopbackIsOff", "a card always loops multicast back");
      }
      if (conformance.infiniBand) {
        Stream.of(
                "theRouteHeaderNamesBothEndsAndLeadsBackToTheSender",
                "theRouteHeaderHasTheGroupTheTtlAndTheTrafficClass",
                "oneEndpointTellsManyGroupsApart")
            .forEach(check -> excuses.put(check, "an InfiniBand GID is no IP address"));
      }
      return excuses;
    }

    @Override
    protected boolean refusalsReachTheRequest() {
      return !conformance.plainIwarp;
    }

    @Override
    protected boolean connectorSendsFirst() {
      return conformance.plainIwarp;
    }

    private boolean usesCard() {
      return device().startsWith("ibverbs") || farDevice().startsWith("ibverbs");
    }

    private DeviceOptions optionsAt(InetAddress address) {
      return DeviceChoice.options(ends.settings()).address(address);
    }
  }
}
