package dev.verbena.shm;

import dev.verbena.core.Counter;
import dev.verbena.core.spi.Counters;
import dev.verbena.linux.FutexSleeper;
import dev.verbena.linux.LocalSocket;
import dev.verbena.linux.Membarrier;
import java.lang.invoke.VarHandle;

/**
 * Wakes a sleeping peer, at no cost while it spins.
 *
 * <p>A sleeper stores what should wake it and looks for work again; a producer stores its work and
 * looks at that word. Each needs a full fence between the two steps. An end that has been busy for
 * a while spares its peer that fence by storing {@link #SPINNING}, and before it next sleeps makes
 * up for it with a fence in every process.
 */
final class Doorbell {
  /** A record was added to the ring. */
  static final int REQUESTS = 2;

  /** The ring was consumed further. */
  static final int ACKNOWLEDGEMENTS = 4;

  /** The sleeper waits on this very word, and not on the socket. */
  static final int FUTEX = 8;

  static final int AWAKE = 1;

  private static final int SPINNING = 0;

  /** Enough saved fences to pay for one in every process. */
  private static final int WORK_BEFORE_SPINNING = 256;

  private final SendArea own;
  private final SendArea peer;
  private final int socket;
  private final boolean bothHaveMembarrier;
  private final Counters counters;
  private int workLeft = WORK_BEFORE_SPINNING;
  private boolean spinning;
  private int listening;

  Doorbell(SendArea own, SendArea peer, int socket, boolean bothHaveMembarrier, Counters counters) {
    this.own = own;
    this.peer = peer;
    this.socket = socket;
    this.bothHaveMembarrier = bothHaveMembarrier;
    this.counters = counters;
  }

  /** Follows the store that publishes work of a kind. */
  void ring(int kind) {
    if (peer.wake() != SPINNING) {
      wakeIfAsleep(kind);
    }
  }

  /** Asks to be woken for some kinds of work. The caller must then look for that work again. */
  void listen(int kinds) {
    listening = AWAKE | kinds;
    if (own.wake() != listening) {
      own.setWake(listening);
      VarHandle.fullFence();
    }
    if (spinning) {
      spinning = false;
      Membarrier.allProcesses();
    }
    workLeft = WORK_BEFORE_SPINNING;
  }

  /** Has a sleeper wait for as long as the word is as {@link #listen} left it. */
  boolean join(FutexSleeper sleeper) {
    return sleeper.add(own.wakeAddress(), listening);
  }

  void stopListening() {
    if (!spinning) {
      own.setWake(AWAKE);
    }
  }

  /** Notes a round of work done without a sleep. */
  void worked() {
    if (!spinning && bothHaveMembarrier && --workLeft == 0) {
      spinning = true;
      own.setWake(SPINNING);
    }
  }

  private void wakeIfAsleep(int kind) {
    VarHandle.fullFence();
    // If the word changes meanwhile, the peer changed it, and looks for work afterwards.
    int wake = peer.wake();
    if ((wake & kind) != 0 && peer.changeWake(wake, AWAKE)) {
      if ((wake & FUTEX) != 0) {
        FutexSleeper.wakeAll(peer.wakeAddress());
      } else {
        LocalSocket.nudge(socket);
      }
      counters.add(Counter.WAKEUPS, 1);
    }
  }
}
