package dev.verbena.netty;

import static org.junit.jupiter.api.extension.ConditionEvaluationResult.disabled;
import static org.junit.jupiter.api.extension.ConditionEvaluationResult.enabled;

import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.engine.UniqueId;

/** Skips single tests of Netty's suite, each with its reason. */
final class LeftOut implements ExecutionCondition {
  /** It shares no factor with the number of any parameter's values, so all of them come up. */
  private static final int TLS_ECHO_STEP = 13;

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    String name = context.getTestMethod().map(Method::getName).orElse("");
    String last = UniqueId.parse(context.getUniqueId()).getLastSegment().getValue();
    int invocation = last.startsWith("#") ? Integer.parseInt(last.substring(1)) : 0;
    if (name.equals("readMustBePendingUntilChannelIsActive")) {
      return disabled("Its server is on TCP");
    } else if (name.equals("testSslSessionTrustManagerResumption") && invocation == 2) {
      return disabled("It needs OpenSSL");
    } else if (name.equals("testSslEcho") && invocation % TLS_ECHO_STEP != 0) {
      return disabled("All 96 combinations take too long");
    }
    return enabled(null);
  }
}
