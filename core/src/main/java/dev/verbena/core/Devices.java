package dev.verbena.core;

import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.AbstractDevice;
import dev.verbena.core.spi.Failures;
import dev.verbena.core.spi.Providers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The devices that a program may use, each opened when it is first needed. A server listens on all
 * that fit its address, and a client takes the best that reaches the server.
 *
 * <p>Any thread may call any method. Closing closes the devices that were opened here.
 */
public final class Devices implements AutoCloseable {
  /** Connects on one device. If it fails, it frees what it made there. */
  @FunctionalInterface
  public interface Attempt<T> {
    /** Returns whatever stands for the connection. */
    T connect(Device device) throws InterruptedException;
  }

  private static final int FREE_PORT_TRIES = 20;
  private static final Set<Reason> UNFIT =
      EnumSet.of(Reason.DEVICE_UNAVAILABLE, Reason.ADDRESS_UNAVAILABLE, Reason.UNSUPPORTED);
  private static final Set<Reason> NOT_THIS_WAY =
      EnumSet.of(Reason.REFUSED, Reason.UNREACHABLE, Reason.PERMISSION_DENIED, Reason.TIMED_OUT);

  /** The only failures on a card that another device would meet too. */
  private static final Set<Reason> NOT_THE_CARD =
      EnumSet.of(Reason.REJECTED, Reason.ADDRESS_IN_USE, Reason.CLOSED);

  private final Function<InetAddress, List<String>> names;
  private final DeviceOptions options;
  private final Map<String, Device> lent = new LinkedHashMap<>();
  private final Map<String, Device> opened = new LinkedHashMap<>();
  private boolean closed;

  private Devices(Function<InetAddress, List<String>> names, DeviceOptions options) {
    this.names = names;
    this.options = options;
  }

  /** Chooses by address: shared memory on this host, then a card, then {@code iwarp}. */
  public static Devices automatic() {
    return automatic(DeviceOptions.defaults());
  }

  /**
   * Chooses by address, and opens each device with these options. If they ask for TLS, only devices
   * that have it are used, on this host too: no peer gets in without the handshake.
   */
  public static Devices automatic(DeviceOptions options) {
    return new Devices(
        options.tls().isPresent() ? Providers::namesWithTls : Providers::namesFor, options);
  }

  /**
   * Uses only the device that {@link Device#open} gives for a name. With {@code ibverbs}, a server
   * on the wildcard uses every card.
   */
  public static Devices named(String name, DeviceOptions options) {
    return new Devices(
        host -> options.address().isPresent() ? List.of(name) : Providers.namesFor(name, host),
        options);
  }

  /** Uses only a device that is open already, and leaves closing it to the caller. */
  public static Devices of(Device device) {
    Devices devices = new Devices(_ -> List.of(device.name()), DeviceOptions.defaults());
    devices.lent.put(device.name(), device);
    return devices;
  }

  /**
   * Listens on every device that fits the address, all on one port.
   *
   * @return each device with its listener, best first; never empty
   * @throws RdmaException if no device fits, or the port is taken on any that does
   */
  public Map<Device, Listener> listen(InetSocketAddress address, ListenOptions listenOptions) {
    return listen(address, _ -> listenOptions);
  }

  /**
   * As {@link #listen(InetSocketAddress, ListenOptions)}, with options for each device. To leave a
   * device out, the function throws an exception whose reason is {@link Reason#UNSUPPORTED}.
   */
  public Map<Device, Listener> listen(
      InetSocketAddress address, Function<Device, ListenOptions> listenOptions) {
    for (int tries = address.getPort() == 0 ? FREE_PORT_TRIES : 1; ; tries--) {
      Map<Device, Listener> listeners = new LinkedHashMap<>();
      try {
        listenOnAll(address, listenOptions, listeners);
        return Collections.unmodifiableMap(listeners);
      } catch (RuntimeException e) {
        listeners.values().forEach(Listener::close);
        if (tries == 1
            || !(e instanceof RdmaException failure && failure.reason() == Reason.ADDRESS_IN_USE)) {
          throw e;
        }
      }
    }
  }

  /**
   * Makes the attempt on each device that may reach the address, best first, until one finds a
   * listener. A card is passed over whatever its failure. A rejection by the peer's program is
   * final.
   *
   * @throws RdmaException the last device's failure, with the earlier ones suppressed
   */
  public <T> T connect(InetSocketAddress address, Attempt<T> attempt) throws InterruptedException {
    AbstractDevice.checkResolved(address, Reason.UNREACHABLE);
    InetAddress host = address.getAddress();
    RdmaException failure = null;
    for (String name : names.apply(host)) {
      try {
        return attempt.connect(open(name, host));
      } catch (RdmaException e) {
        failure = after(failure, e);
        if (!isUnfit(name, e) && !NOT_THIS_WAY.contains(e.reason())) {
          break;
        }
      }
    }
    throw failure != null ? failure : Providers.noneServes(host);
  }

  /** Returns the best device for peers not yet known, such as to allocate memory on. */
  public Device best() {
    InetAddress anywhere = new InetSocketAddress(0).getAddress();
    RdmaException failure = null;
    for (String name : names.apply(anywhere)) {
      try {
        return open(name, anywhere);
      } catch (RdmaException e) {
        failure = after(failure, e);
        if (!isUnfit(name, e)) {
          break;
        }
      }
    }
    throw failure != null ? failure : Providers.noneServes(anywhere);
  }

  @Override
  public void close() {
    List<Device> devices;
    synchronized (this) {
      closed = true;
      devices = List.copyOf(opened.values());
    }
    devices.forEach(Device::close);
  }

  private void listenOnAll(
      InetSocketAddress address,
      Function<Device, ListenOptions> listenOptions,
      Map<Device, Listener> listeners) {
    AbstractDevice.checkResolved(address, Reason.ADDRESS_UNAVAILABLE);
    InetAddress host = address.getAddress();
    InetSocketAddress at = address;
    RdmaException failure = null;
    for (String name : names.apply(host)) {
      try {
        Device device = open(name, host);
        Listener listener = device.listen(at, listenOptions.apply(device));
        listeners.put(device, listener);
        at = new InetSocketAddress(host, listener.address().getPort());
      } catch (RdmaException e) {
        // Cards share one space of ports with each other, and an iWARP card shares TCP's.
        boolean heldByOurCard =
            e.reason() == Reason.ADDRESS_IN_USE
                && listeners.keySet().stream().anyMatch(device -> isCard(device.name()));
        if (!isUnfit(name, e) && !heldByOurCard) {
          throw e;
        }
        failure = after(failure, e);
      }
    }
    if (listeners.isEmpty()) {
      throw failure != null ? failure : Providers.noneServes(host);
    }
  }

  private synchronized Device open(String name, InetAddress host) {
    if (closed) {
      throw Failures.closed("set of devices");
    }
    Device known = lent.getOrDefault(name, opened.get(name));
    if (known != null) {
      return known;
    }
    // Which card a kind's name stands for shows only once it is open.
    boolean byAddress = !host.isAnyLocalAddress() && options.address().isEmpty();
    Device device = Device.open(name, byAddress ? options.address(host) : options);
    known = opened.putIfAbsent(device.name(), device);
    if (known == null) {
      return device;
    }
    device.close();
    return known;
  }

  private static boolean isUnfit(String name, RdmaException failure) {
    return isCard(name)
        ? !NOT_THE_CARD.contains(failure.reason())
        : UNFIT.contains(failure.reason());
  }

  private static boolean isCard(String name) {
    return name.contains(":");
  }

  private static RdmaException after(@Nullable RdmaException earlier, RdmaException later) {
    if (earlier != null) {
      later.addSuppressed(earlier);
    }
    return later;
  }
}
