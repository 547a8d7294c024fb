package dev.verbena.transport;

import dev.verbena.core.Device;
import dev.verbena.core.Devices;
import dev.verbena.runtime.SpinPolicy;
import dev.verbena.transport.errors.Errors;
import dev.verbena.transport.poll.TransportPoller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A transport's devices, each with its context once it is in use, and the thread that polls them.
 */
final class DeviceContexts {
  final Devices devices;
  final TransportOptions options;
  final TransportPoller poller;
  final Grants grants = new Grants();
  final TransportBean counts = new TransportBean();
  private final List<DeviceContext> all = new ArrayList<>();
  private boolean closed;

  DeviceContexts(Devices devices, TransportOptions options) {
    this.devices = devices;
    this.options = options;
    poller = new TransportPoller(new SpinPolicy(TimeUnit.NANOSECONDS.convert(options.spin)));
  }

  Duration timeout() {
    return options.connection.timeout();
  }

  synchronized DeviceContext of(Device device) {
    if (closed) {
      throw Errors.closed("transport");
    }
    for (DeviceContext context : all) {
      if (context.device() == device) {
        return context;
      }
    }
    all.add(new DeviceContext(device, options, poller));

    return all.getLast();
  }

  /** Returns where memory is allocated: the first device tried, which is the best. */
  synchronized DeviceContext home() {
    return of(all.isEmpty() ? devices.best() : all.getFirst().device());
  }

  synchronized void close() {
    closed = true;
    all.forEach(DeviceContext::closeQueue);
    // The first context goes last, since the others have registered its memory.
    all.reversed().forEach(context -> context.domain.close());
    devices.close();
  }
}
