package dev.verbena.transport;

import dev.verbena.core.Device;
import dev.verbena.core.Devices;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A transport's devices, each with its lane once it is in use, and the thread that polls them. */
final class Lanes {
  final Devices devices;
  final TransportOptions options;
  final Poller poller = new Poller();
  private final List<Lane> all = new ArrayList<>();
  private boolean closed;

  Lanes(Devices devices, TransportOptions options) {
    this.devices = devices;
    this.options = options;
  }

  Duration timeout() {
    return options.connection.timeout();
  }

  synchronized Lane of(Device device) {
    if (closed) {
      throw Errors.closed("transport");
    }
    for (Lane lane : all) {
      if (lane.device() == device) {
        return lane;
      }
    }
    all.add(new Lane(device, options, poller));
    poller.serve(all);
    return all.getLast();
  }

  /** Returns where memory is allocated: the first device tried, which is the best. */
  synchronized Lane home() {
    return of(all.isEmpty() ? devices.best() : all.getFirst().device());
  }

  synchronized void close() {
    closed = true;
    all.forEach(Lane::closeQueue);
    // The first lane goes last, since the others have registered its memory.
    all.reversed().forEach(lane -> lane.domain().close());
    devices.close();
  }
}
