package dev.verbena.testkit.conformance;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;

/** One run of one test: opens both ends before it, and after it closes them and looks for leaks. */
final class Run implements TestTemplateInvocationContext, BeforeEachCallback, AfterEachCallback {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(Run.class);

  private final Place place;
  private final Deque<AutoCloseable> cleanUp = new ArrayDeque<>();

  Run(Place place) {
    this.place = place;
  }

  @Override
  public String getDisplayName(int invocationIndex) {
    return place.toString();
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return List.of(this);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    DeviceConformance subject =
        context.getRequiredTestInstances().findInstance(DeviceConformance.class).orElseThrow();
    String excuse = subject.cannotPass().get(context.getRequiredTestMethod().getName());
    assumeTrue(excuse == null, () -> "The devices under test cannot pass this: " + excuse);

    assumeTrue(
        place == Place.ONE_PROCESS || subject.reachesOtherProcesses(),
        "The device reaches no other process");
    Duration patience = Duration.ofMillis((long) (20_000 * subject.timeoutScale()));
    EndSpec nearSpec = EndSpec.of(subject, false, patience);
    EndSpec farSpec = EndSpec.of(subject, true, patience);
    Host host = place == Place.ONE_PROCESS ? new LocalHost() : sharedChild(context).started();
    nearSpec.warmUp();
    if (place == Place.ONE_PROCESS) {
      farSpec.warmUp();
    }

    Duration timeToFree = patience.dividedBy(4);
    finishLeakChecksAfterTheSuite(context, timeToFree);
    LeakCheck leaks = LeakCheck.begin();
    cleanUp.push(() -> leaks.end(timeToFree));
    End near = new End(nearSpec);
    cleanUp.push(near);
    FarEnd far = new FarEnd(host, patience);
    cleanUp.push(far::close);
    far.open(farSpec, place == Place.TWO_PROCESSES);
    ((Topic) context.getRequiredTestInstance()).begin(subject, near, far);
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    closeAll();
  }

  private void closeAll() throws Exception {
    if (!cleanUp.isEmpty()) {
      AutoCloseable first = cleanUp.pop();
      try (AutoCloseable _ = this::closeAll) {
        first.close();
      }
    }
  }

  private static void finishLeakChecksAfterTheSuite(ExtensionContext context, Duration patience) {
    ExtensionContext suite = context;
    while (!DeviceConformance.class.isAssignableFrom(suite.getRequiredTestClass())) {
      suite = suite.getParent().orElseThrow();
    }
    ChildHost child = sharedChild(context);
    AutoCloseable finish =
        () -> {
          try (AutoCloseable _ = () -> LeakCheck.finish(patience)) {
            if (child.isRunning()) {
              child.execute(_ -> LeakCheck.finish(patience));
            }
          }
        };
    suite.getStore(NAMESPACE).computeIfAbsent(LeakCheck.class, _ -> finish);
  }

  private static ChildHost sharedChild(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(NAMESPACE)
        .computeIfAbsent(ChildHost.class, _ -> new ChildHost(), ChildHost.class);
  }
}
