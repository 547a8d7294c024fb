package dev.verbena.core;

/**
 * A queue that can wake an event loop. Give it a callback once; then, each time round the loop:
 *
 * <pre>{@code
 * do { drain(queue); } while (!queue.arm());
 * }</pre>
 */
public interface Notifier {
  /**
   * Sets what runs when the armed queue has something or closes, such as {@code selector::wakeup}.
   * It runs on a thread of the device's choosing, must not block, and may run with nothing to take.
   */
  void onReady(Runnable callback);

  /**
   * Asks for one callback. No wake-up is missed, however the arming and the arrival interleave.
   *
   * @return true if it is safe to sleep; false if something is waiting already, so poll again
   */
  boolean arm();
}
