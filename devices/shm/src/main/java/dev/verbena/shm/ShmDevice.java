package dev.verbena.shm;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.ListenOptions;
import dev.verbena.core.spi.AbstractConnection;
import dev.verbena.core.spi.AbstractListener;
import dev.verbena.core.spi.ConnectionSetup;
import dev.verbena.linux.FutexSleeper;
import dev.verbena.linux.Membarrier;
import dev.verbena.linux.Watchlist;
import dev.verbena.soft.DeviceSleeper;
import dev.verbena.soft.Key;
import dev.verbena.soft.SoftDevice;
import dev.verbena.soft.SoftDomain;
import dev.verbena.soft.SoftRegion;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The shared-memory device. */
final class ShmDevice extends SoftDevice {
  static final String NAME = "shm";

  private final Watchlist sockets;
  private final boolean hasMembarrier;

  /** Guarded by the lock under which resources are made and closed. */
  private final Map<MemorySegment.Scope, ShmRegion> allocated = new HashMap<>();

  ShmDevice(boolean hasMembarrier) {
    this(new Watchlist(), hasMembarrier);
  }

  private ShmDevice(Watchlist sockets, boolean hasMembarrier) {
    super(NAME, sockets, hasMembarrier ? Membarrier::thisProcess : null);
    this.sockets = sockets;
    this.hasMembarrier = hasMembarrier;
  }

  Watchlist sockets() {
    return sockets;
  }

  boolean hasMembarrier() {
    return hasMembarrier;
  }

  @Override
  public boolean supports(Capability capability) {
    return switch (capability) {
      case ATOMICS,
          IMMEDIATE_DATA,
          WINDOWS,
          ZERO_BASED_ADDRESSING,
          SHARED_RECEIVE_QUEUES,
          RECEIVER_NOT_READY_RETRY,
          SERVICE_IDS ->
          true;
      case DATAGRAMS, MULTICAST -> false;
    };
  }

  @Override
  protected SoftRegion allocate(SoftDomain domain, long size, Set<Access> access) {
    ShmRegion region = ShmRegion.allocate(domain, size, access);
    allocated.put(region.memory().scope(), region);
    return region;
  }

  @Override
  protected SoftRegion register(SoftDomain domain, MemorySegment memory, Set<Access> access) {
    ShmRegion original = allocated.get(memory.scope());
    return original != null
            && Key.fits(
                memory.address() - original.memory().address(), memory.byteSize(), original.size())
        ? new AliasRegion(domain, memory, access, original)
        : super.register(domain, memory, access);
  }

  void forget(ShmRegion region) {
    allocated.remove(region.memory().scope());
  }

  @Override
  protected AbstractConnection createConnection(ConnectionSetup setup) {
    return new ShmConnection(this, setup);
  }

  @Override
  protected @Nullable DeviceSleeper newSleeper() {
    return FutexSleeper.isAvailable() ? new ShmSleeper() : null;
  }

  @Override
  protected AbstractListener createListener(InetSocketAddress address, ListenOptions options) {
    return ShmListener.open(this, address, options);
  }
}
