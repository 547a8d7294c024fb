package dev.verbena.shm;

import dev.verbena.linux.FutexSleeper;
import dev.verbena.soft.DeviceSleeper;

/** Sleeps on the {@link Doorbell} words of the connections that join it. */
final class ShmSleeper extends FutexSleeper implements DeviceSleeper {
  @Override
  public boolean begin() {
    reset();
    return true;
  }
}
