package dev.verbena.agent.card;

import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.boot.Watch;
import dev.verbena.agent.ends.Ends;
import dev.verbena.agent.ring.RingPath;
import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.runtime.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;

/** Opens the cards, and holds the meetings with other hosts, each on a thread. */
public final class CardMover {
  /** Each pins 264 KiB and its queues, and takes descriptors. */
  private static final int MOST_LINKS = 1024;

  private static final int MOST_MEETINGS = 64;

  private static final Workers THREADS = new Workers("verbena-agent-card", MOST_MEETINGS);
  private static final Semaphore MEETINGS = new Semaphore(MOST_MEETINGS);
  private static final Semaphore LINKS = new Semaphore(MOST_LINKS);

  /** Guarded by the class. */
  private static final Map<InetAddress, Device> DEVICES = new HashMap<>();

  private CardMover() {}

  /** Starts a meeting. Any thread may call it. */
  public static void offer(TrackedSocket socket, Ends ends) throws IOException {
    Watch.prepare();
    if (MEETINGS.tryAcquire()) {
      THREADS.execute(() -> meet(socket, ends));
    } else {
      socket.retrySoon("many other sockets are moving");
    }
  }

  private static void meet(TrackedSocket socket, Ends ends) {
    boolean counted = LINKS.tryAcquire();
    try {
      if (!counted) {
        throw new IOException(MOST_LINKS + " other sockets are on cards, which is the most");
      }
      Device device = deviceAt(ends.local().getAddress());
      CardPath path = new CardPath(socket, device, new CardMeeting(socket, ends, device).hold());
      counted = false;
      path.move();
    } catch (IOException | InterruptedException | RuntimeException | LinkageError e) {
      socket.retryLater(Objects.requireNonNullElse(e.getMessage(), e.toString()));
    } finally {
      MEETINGS.release();
      LINKS.release(counted ? 1 : 0);
    }
  }

  private static synchronized Device deviceAt(InetAddress address) {
    Device known = DEVICES.get(address);
    if (known == null) {
      Device opened = Device.open(Ends.device(), DeviceOptions.defaults().address(address));
      DEVICES.put(address, opened);
      return opened;
    }
    return known;
  }

  private static final class CardPath extends RingPath {
    private final CardLink link;

    CardPath(TrackedSocket socket, Device device, CardLink link) {
      super(socket, device.name(), new CardRing(link, true), new CardRing(link, false));
      this.link = link;
    }

    @Override
    protected void free() {
      Workers.shared()
          .execute(
              () -> {
                link.close();
                LINKS.release();
              });
    }
  }
}
