package dev.verbena.dat.provider;

import dev.verbena.core.Window;
import dev.verbena.dat.CompletionFlags;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.EventStream;
import dev.verbena.dat.LocalTriplet;
import dev.verbena.dat.Privilege;
import dev.verbena.dat.RemoteMemoryRegion;
import dev.verbena.dat.RemoteTriplet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A remote region: one window after another. */
final class RemoteRegionImpl extends Node implements RemoteMemoryRegion {
  private record Loan(Window window, LocalRegionImpl region) {}

  private final ZoneImpl zone;
  private volatile @Nullable Loan loan;

  RemoteRegionImpl(ZoneImpl zone) {
    super(Kind.REMOTE_REGION, zone.lock);
    this.zone = zone;
  }

  @Override
  public boolean bind(
      LocalTriplet memory,
      Set<Privilege> privileges,
      Endpoint endpoint,
      long cookie,
      CompletionFlags flags) {
    synchronized (lock) {
      checkOpen();
      EndpointImpl through = sibling(EndpointImpl.class, endpoint);
      if (through.wiring.zone() != zone) {
        throw new DatException(
            DatException.Type.PROTECTION_VIOLATION,
            Subtype.NO_SUBTYPE,
            "The endpoint is in another protection zone than the remote region",
            "Make both in one zone.");
      }
      RequestQueue requests = through.requests();
      DispatcherImpl events = through.wiring.requests();
      boolean reported = !flags.has(CompletionFlags.SUPPRESS);
      if (reported) {
        events.checkStream(EventStream.RMR_BIND, Subtype.INVALID_HANDLE_EVD_REQUEST);
        if (events.isFull()) {
          return false;
        }
      }
      Loan next = memory.length() == 0 ? null : lend(memory, privileges, requests);
      release();
      loan = next;
      if (next != null) {
        use(next.region);
      }
      if (reported) {
        events.deliver(Notice.bound(this, through, cookie));
      }
      return true;
    }
  }

  @Override
  public Optional<RemoteTriplet> remote() {
    return Optional.ofNullable(loan)
        .map(current -> LocalRegionImpl.triplet(current.window.remote()));
  }

  @Override
  void lose(Node other) {
    if (other == zone) {
      close();
    } else {
      release();
    }
  }

  @Override
  void release() {
    Loan ended = loan;
    loan = null;
    if (ended != null) {
      ended.window.close();
      stopUsing(ended.region);
    }
  }

  private Loan lend(LocalTriplet memory, Set<Privilege> privileges, RequestQueue requests) {
    boolean written =
        privileges.contains(Privilege.REMOTE_WRITE) || privileges.contains(Privilege.REMOTE_ATOMIC);
    return new Loan(
        requests.bind(memory, written, zone.access(privileges)), (LocalRegionImpl) memory.region());
  }
}
