package dev.verbena.core.spi;

import dev.verbena.core.DatagramWork;
import dev.verbena.core.Destination;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.Region;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds a checked destination to the send that a {@link WorkBuilder} builds. */
final class DatagramBuilder implements DatagramWork {
  private final AbstractDatagramEndpoint endpoint;
  private final WorkBuilder work;
  private @Nullable Target target;

  DatagramBuilder(AbstractDatagramEndpoint endpoint, WorkBuilder work) {
    this.endpoint = endpoint;
    this.work = work;
  }

  DatagramWork begin(long id) {
    work.begin(id);
    return this;
  }

  Target target() {
    return Objects.requireNonNull(target);
  }

  @Override
  public DatagramWork data(Region region, long offset, long length) {
    work.data(region, offset, length);
    return this;
  }

  @Override
  public DatagramWork inline(MemorySegment memory, long offset, long length) {
    work.inline(memory, offset, length);
    return this;
  }

  @Override
  public DatagramWork unsignalled() {
    work.unsignalled();
    return this;
  }

  @Override
  public DatagramWork solicited() {
    work.solicited();
    return this;
  }

  @Override
  public DatagramWork batched() {
    work.batched();
    return this;
  }

  @Override
  public boolean send(Destination destination) {
    aim(destination);
    return work.send();
  }

  @Override
  public boolean sendWithImmediate(Destination destination, int immediate) {
    aim(destination);
    return work.sendWithImmediate(immediate);
  }

  private void aim(Destination destination) {
    if (!(Objects.requireNonNull(destination) instanceof Target own) || own.endpoint != endpoint) {
      throw new IllegalArgumentException("The destination was made by another endpoint");
    }
    endpoint.checkOpen();
    own.checkOpen();
    if (work.length() > endpoint.maxMessage()) {
      throw tooLong();
    }
    if (target != own) {
      target = own;
    }
  }

  private RdmaException tooLong() {
    return new RdmaException(
        Reason.LIMIT_EXCEEDED,
        "A datagram of %d bytes does not fit one packet, which on %s carries %d"
            .formatted(work.length(), endpoint.place(), endpoint.maxMessage()),
        "Send at most DatagramEndpoint.maxMessage(), or raise the interface's MTU.");
  }
}
