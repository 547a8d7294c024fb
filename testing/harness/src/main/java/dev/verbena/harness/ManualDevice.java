package dev.verbena.harness;

import dev.verbena.core.Capability;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.runtime.Poller;
import dev.verbena.soft.SoftDevice;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A device with real queues and keys and no protocol, so that a test can run an engine by hand. */
public final class ManualDevice extends SoftDevice {
  public ManualDevice() {
    super("manual", new Bell(), null);
  }

  /** Returns a connection that counts as established. */
  public ManualConnection open(ConnectionOptions options) {
    Connection connection = newConnection(options);
    connection.connectAsync(ManualConnection.ADDRESS).join();
    return (ManualConnection) connection;
  }

  @Override
  public boolean supports(Capability capability) {
    return capability != Capability.DATAGRAMS && capability != Capability.MULTICAST;
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    return new ManualConnection(setup);
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    throw new UnsupportedOperationException("A manual connection needs no listener");
  }

  private static final class Bell implements Poller {
    private final Semaphore rung = new Semaphore(0);

    @Override
    public void await(long timeoutNs) {
      try {
        if (rung.tryAcquire(timeoutNs, TimeUnit.NANOSECONDS)) {
          rung.drainPermits();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public void wake() {
      rung.release();
    }

    @Override
    public void close() {}
  }
}
