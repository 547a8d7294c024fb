package dev.verbena.transport;

import dev.verbena.core.support.BeanServer;
import dev.verbena.core.support.Beans;
import java.util.concurrent.atomic.AtomicLong;

/** A transport's counts. */
final class TransportBean implements TransportMXBean, Beans.Registration {
  final AtomicLong peers = new AtomicLong();
  final AtomicLong errors = new AtomicLong();
  final AtomicLong callbacksThatThrew = new AtomicLong();

  @Override
  public Runnable register() {
    return BeanServer.register("dev.verbena.transport:type=Transport", this, TransportMXBean.class);
  }

  @Override
  public long getPeers() {
    return peers.get();
  }

  @Override
  public long getErrors() {
    return errors.get();
  }

  @Override
  public long getCallbacksThatThrew() {
    return callbacksThatThrew.get();
  }
}
