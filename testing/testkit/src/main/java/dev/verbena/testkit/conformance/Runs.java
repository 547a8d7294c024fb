package dev.verbena.testkit.conformance;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Turns each {@link Check} into one {@link Run} for each place. */
final class Runs implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    Pattern only =
        Pattern.compile(context.getConfigurationParameter("verbena.conformance.only").orElse(""));
    String test =
        context.getRequiredTestClass().getSimpleName()
            + "."
            + context.getRequiredTestMethod().getName();
    return Arrays.stream(context.getRequiredTestMethod().getAnnotation(Check.class).value())
        .filter(place -> only.matcher(test + "[" + place + "]").find())
        .map(Run::new);
  }
}
