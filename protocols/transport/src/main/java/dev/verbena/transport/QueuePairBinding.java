package dev.verbena.transport;

import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import org.jspecify.annotations.Nullable;

/** A peer's connection on one device, with the domain that it is in. */
record QueuePairBinding(
    DeviceContext context,
    ProtectionDomain domain,
    Connection connection,
    SharedReceives.@Nullable OnDevice sharedReceives) {

  static QueuePairBinding open(
      DeviceContext context, byte[] privateData, @Nullable SharedReceives shared) {
    ConnectionOptions options = context.connections().privateData(privateData);
    SharedReceives.OnDevice receives = shared == null ? null : shared.on(context);
    if (receives != null) {
      options = options.sharedReceives(receives.queue());
    }
    ProtectionDomain domain =
        context.hasWindows ? context.domain : new ProtectionDomain(context.device());
    try {
      Connection connection = context.device().newConnection(options.domain(domain.domain));
      return new QueuePairBinding(context, domain, connection, receives);
    } catch (RuntimeException e) {
      if (!context.hasWindows) {
        domain.close();
      }
      throw e;
    }
  }

  void close() {
    connection.close();
    if (!context.hasWindows) {
      domain.close();
    }
  }
}
