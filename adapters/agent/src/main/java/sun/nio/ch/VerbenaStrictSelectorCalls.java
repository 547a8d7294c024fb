package sun.nio.ch;

import dev.verbena.agent.boot.StrictSocket;
import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.boot.Watch;
import java.io.IOException;
import jdk.internal.vm.annotation.DontInline;
import org.jspecify.annotations.Nullable;

/** What the JDK's selector calls under strict rules. */
final class VerbenaStrictSelectorCalls extends VerbenaSelectorCalls {
  private VerbenaStrictSelectorCalls() {}

  @DontInline
  static int ctl(int epoll, int operation, int fd, int events) {
    TrackedSocket tracked = TrackedSocket.ALL.get(fd);
    if (tracked == null || tracked.isConnection()) {
      return VerbenaSelectorCalls.ctl(epoll, operation, fd, events);
    }
    StrictSocket socket = StrictSocket.of(tracked.fd);
    synchronized (socket) {
      return socket.register(Watch.of(epoll), operation == Watch.EPOLL_CTL_DEL ? 0 : events)
          ? 0
          : VerbenaSelectorCalls.ctl(epoll, operation, fd, events);
    }
  }

  @DontInline
  static int wait(int epoll, long events, int most, int timeoutMs) throws IOException {
    StrictSocket.Selection sdp = sdpOf(epoll);
    return sdp == null
        ? VerbenaSelectorCalls.wait(epoll, events, most, timeoutMs)
        : sdp.select(events, most, timeoutMs);
  }

  static void pollSelector(int epoll, long timeoutNs) throws IOException {
    StrictSocket.Selection sdp = sdpOf(epoll);
    try {
      if (sdp == null || sdp.prepareSleep()) {
        VerbenaSelectorCalls.pollSelector(epoll, timeoutNs);
      }
    } finally {
      if (sdp != null) {
        sdp.endSleep();
      }
    }
  }

  private static StrictSocket.@Nullable Selection sdpOf(int epoll) {
    Watch watch = Watch.find(epoll);
    return watch == null ? null : watch.sdp;
  }
}
