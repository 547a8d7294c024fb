package dev.verbena.dat.provider;

import dev.verbena.core.Capability;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Limit;
import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.ProviderEntry;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** An adapter's interfaces and their devices, and which interface is the active one. */
final class Rails {
  private static final System.Logger LOG = System.getLogger("dev.verbena.dat");

  private final Network network;
  private final List<Rail> all = new ArrayList<>();
  private final List<Device> devices = new ArrayList<>();
  private volatile int active;

  private Rails(Network network) {
    this.network = network;
  }

  /** Opens those of the entry's interfaces that are here. One of them must be up. */
  static Rails open(ProviderEntry entry, Network network) {
    Rails rails = new Rails(network);
    List<DatException> failures = new ArrayList<>();
    for (String part : entry.iaParams().split(",", -1)) {
      try {
        rails.add(network.resolve(entry, part));
      } catch (DatException e) {
        failures.add(e);
      } catch (RdmaException | IllegalArgumentException e) {
        failures.add(Errors.translate(e));
      }
    }
    if (rails.all.isEmpty()) {
      failures.stream().skip(1).forEach(failures.getFirst()::addSuppressed);
      throw failures.getFirst();
    }
    rails.refresh();
    if (!rails.active().up) {
      rails.close();
      throw rails.allDown();
    }
    for (DatException failure : failures) {
      LOG.log(
          Level.WARNING,
          "The adapter {0} goes without an interface: {1}",
          entry.name(),
          failure.problem());
    }
    return rails;
  }

  List<Rail> all() {
    return all;
  }

  List<Device> devices() {
    return devices;
  }

  Rail active() {
    return all.get(active);
  }

  /** Looks at the interfaces, moves on from a dead one, and returns those that changed. */
  List<Rail> refresh() {
    List<Rail> changed = new ArrayList<>();
    for (Rail rail : all) {
      if (rail.up != network.isUp(rail.address)) {
        rail.up = !rail.up;
        changed.add(rail);
      }
    }
    for (int step = 0; step < all.size(); step++) {
      int next = (active + step) % all.size();
      if (all.get(next).up) {
        active = next;
        break;
      }
    }
    return changed;
  }

  DatException allDown() {
    return new DatException(
        DatException.Type.INVALID_ADDRESS,
        Subtype.INVALID_ADDRESS_UNREACHABLE,
        "Every interface of the adapter is down: "
            + all.stream().map(rail -> rail.name).collect(Collectors.joining(", ")),
        "Bring one up, and check its cable.");
  }

  long limit(Limit limit) {
    return devices.stream().mapToLong(device -> device.limit(limit)).min().orElseThrow();
  }

  boolean support(Capability capability) {
    return devices.stream().allMatch(device -> device.supports(capability));
  }

  void close() {
    devices.forEach(Device::close);
  }

  private void add(Network.Route route) {
    DeviceOptions options = route.options();
    if (!route.address().isAnyLocalAddress()) {
      options = options.address(route.address());
    }
    // Which card has the address shows only once it is open.
    Device opened = Device.open(route.device(), options);
    int index = devices.stream().map(Device::name).toList().indexOf(opened.name());
    if (index < 0) {
      index = devices.size();
      devices.add(opened);
    } else {
      opened.close();
    }
    all.add(new Rail(route, devices.get(index), index));
  }
}
