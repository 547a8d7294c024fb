package dev.verbena.testkit;

import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** The extension behind {@link WithConnectedPair}. JUnit closes what is left in its store. */
final class ConnectedPairResolver implements ParameterResolver {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(ConnectedPairResolver.class);

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == ConnectedPair.class;
  }

  @Override
  public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
    return ExtensionContextScope.TEST_METHOD;
  }

  @Override
  public ConnectedPair resolveParameter(ParameterContext parameter, ExtensionContext context) {
    // A store inherits from its parent's: the id keeps a test from getting a BeforeAll's pair.
    return context
        .getStore(NAMESPACE)
        .computeIfAbsent(context.getUniqueId(), _ -> open(context), ConnectedPair.class);
  }

  private static ConnectedPair open(ExtensionContext context) {
    String device =
        setting(context, WithConnectedPair::device, "verbena.test.device").orElse("shm");
    InetAddress address =
        setting(context, WithConnectedPair::address, "verbena.test.address")
            .map(InetAddress::ofLiteral)
            .orElseGet(InetAddress::getLoopbackAddress);
    try {
      return ConnectedPair.open(device, address);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while connecting a pair on " + device, e);
    }
  }

  /** Returns what the innermost annotation that has a value says, or else the configuration. */
  private static Optional<String> setting(
      ExtensionContext context, Function<WithConnectedPair, String> element, String key) {
    return AnnotationSupport.findAnnotation(context.getElement(), WithConnectedPair.class)
        .map(element)
        .filter(value -> !value.isEmpty())
        .or(() -> context.getParent().flatMap(parent -> setting(parent, element, key)))
        .or(() -> context.getConfigurationParameter(key));
  }
}
