package sun.nio.ch;

import dev.verbena.agent.boot.Watch;
import java.io.IOException;
import jdk.internal.vm.annotation.DontInline;

/** What the JDK's selector calls in place of its own methods of the same names. */
class VerbenaSelectorCalls {
  VerbenaSelectorCalls() {}

  @DontInline
  static int ctl(int epoll, int operation, int fd, int events) {
    int error = EPoll.ctl(epoll, operation, fd, events);
    if (error == 0) {
      Watch.control(epoll, operation, fd, events);
    }
    return error;
  }

  @DontInline
  static int wait(int epoll, long events, int most, int timeoutMs) throws IOException {
    Watch watch = Watch.find(epoll);
    if (watch == null) {
      return EPoll.wait(epoll, events, most, timeoutMs);
    }
    int found =
        watch.beforeWait(events, most, timeoutMs < 0 ? Long.MAX_VALUE : timeoutMs * 1_000_000L);
    if (found != -1) {
      return found;
    }
    int result = 0;
    try {
      result = EPoll.wait(epoll, events, most, timeoutMs);
    } finally {
      found = watch.afterWait(events, result);
    }
    // After the alarm alone, the selector is to wait again, as it does after a signal.
    return found == 0 && result > 0 && timeoutMs != 0 ? IOStatus.INTERRUPTED : found;
  }

  /** The sleep of a selector on a virtual thread, which polls before it and after it. */
  static void pollSelector(int epoll, long timeoutNs) throws IOException {
    Watch watch = Watch.find(epoll);
    if (watch == null) {
      Poller.pollSelector(epoll, timeoutNs);
    } else if (watch.armAll()) {
      try {
        Poller.pollSelector(epoll, timeoutNs);
      } finally {
        watch.awake();
      }
    }
  }

  static void closeIntFD(int fd) throws IOException {
    Watch.close(fd);
    FileDispatcherImpl.closeIntFD(fd);
  }
}
