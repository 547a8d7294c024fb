package dev.verbena.core.spi;

import dev.verbena.core.DeviceInfo;
import dev.verbena.core.RdmaException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** A {@link DeviceInfo} that is plain data. */
public record DeviceReport(
    String name,
    String description,
    List<InetAddress> addresses,
    Optional<RdmaException> failure,
    List<RdmaException> warnings)
    implements DeviceInfo {}
