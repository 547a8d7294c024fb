package dev.verbena.testkit.conformance;

import dev.verbena.core.DeviceOptions;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.Nested;

/**
 * The conformance suite. To run a device through it, extend this class and name the device. The
 * other methods are for devices that are slow or limited; their defaults are the strictest.
 *
 * <p>The system property {@code verbena.conformance.only} narrows a run to the tests in whose name,
 * such as {@code Sends.messagesOfEverySizeArriveWhole[two processes]}, it finds its regular
 * expression.
 */
public abstract class DeviceConformance {
  /** For JUnit. */
  protected DeviceConformance() {}

  /** Returns the name of the device at the near end, which connects. */
  protected abstract String device();

  /** Returns the options that the near device is opened with. */
  protected DeviceOptions options() {
    return DeviceOptions.defaults();
  }

  /** Returns a local address of the near device. */
  protected InetAddress address() {
    return InetAddress.getLoopbackAddress();
  }

  /** Returns the name of the device at the far end, which listens. */
  protected String farDevice() {
    return device();
  }

  /** Returns the options that the far device is opened with. */
  protected DeviceOptions farOptions() {
    return options();
  }

  /** Returns a local address of the far device. */
  protected InetAddress farAddress() {
    return address();
  }

  /** Returns what to multiply every timeout by. The usual wait for anything is 20 seconds. */
  protected double timeoutScale() {
    return 1;
  }

  /** Returns what to multiply large counts and sizes by, such as 10,000 connects or 4 MiB. */
  protected double workScale() {
    return 1;
  }

  /**
   * Returns false if, as on plain iWARP, a request can complete before the peer has checked it. A
   * refusal must then still end the connection with a failure, but any status will do.
   */
  protected boolean refusalsReachTheRequest() {
    return true;
  }

  /** Returns true if, as on plain iWARP, the end that accepted may not be the first to send. */
  protected boolean connectorSendsFirst() {
    return false;
  }

  /** Returns true if registering pins memory, as cards do, so that no region can be sparse. */
  protected boolean pinsMemory() {
    return false;
  }

  /** Returns false if both ends must be in one process, which skips the runs that need two. */
  protected boolean reachesOtherProcesses() {
    return true;
  }

  /** Returns the tests that the device cannot pass, by method name, each with the reason. */
  protected Map<String, String> cannotPass() {
    return Map.of();
  }

  @Nested
  final class Sends extends SendTests {}

  @Nested
  final class OneSided extends OneSidedTests {}

  @Nested
  final class Atomics extends AtomicTests {}

  @Nested
  final class Errors extends ErrorTests {}

  @Nested
  final class WorkQueues extends WorkQueueTests {}

  @Nested
  final class Bursts extends BurstTests {}

  @Nested
  final class Ordering extends OrderingTests {}

  @Nested
  final class Regions extends RegionTests {}

  @Nested
  final class Windows extends WindowTests {}

  @Nested
  final class SharedReceives extends SharedReceiveTests {}

  @Nested
  final class CompletionQueues extends CompletionQueueTests {}

  @Nested
  final class Waiting extends WaitingTests {}

  @Nested
  final class Connecting extends ConnectTests {}

  @Nested
  final class Listening extends ListenTests {}

  @Nested
  final class Disconnecting extends DisconnectTests {}

  @Nested
  final class Closing extends ClosingTests {}

  @Nested
  final class Events extends EventTests {}

  @Nested
  final class Datagrams extends DatagramTests {}

  @Nested
  final class Multicast extends MulticastTests {}

  @Nested
  final class Limits extends LimitTests {}

  @Nested
  final class Load extends LoadTests {}

  @Nested
  final class Scale extends ScaleTests {}
}
