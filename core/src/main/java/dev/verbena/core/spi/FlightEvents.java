package dev.verbena.core.spi;

import dev.verbena.core.Counter;
import dev.verbena.core.RdmaException;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** What Flight Recorder is told. The data path has no events. */
final class FlightEvents {
  @Category("verbena")
  @StackTrace(false)
  abstract static class OfConnection extends Event {
    @Label("Device")
    String device = "";

    @Label("Connection")
    long connection;

    @Label("Peer")
    String peer = "";

    final void commitFor(AbstractConnection subject) {
      device = subject.queues().device().name();
      connection = subject.serial();
      peer = subject.peerName();
      commit();
    }
  }

  @Name("dev.verbena.Connected")
  @Label("Connected")
  static final class Connected extends OfConnection {}

  @Name("dev.verbena.Disconnected")
  @Label("Disconnected")
  static final class Disconnected extends OfConnection {
    @Label("Bytes Sent or Written")
    @DataAmount
    long bytesOut;

    @Label("Bytes Received or Read")
    @DataAmount
    long bytesIn;

    @Label("Packets Resent")
    long packetsResent;
  }

  @Name("dev.verbena.Failure")
  @Label("Failure")
  static final class Failure extends OfConnection {
    @Label("Reason")
    String reason = "";

    @Label("Problem")
    String problem = "";

    @Label("Remedy")
    String remedy = "";
  }

  private FlightEvents() {}

  static void connected(AbstractConnection connection) {
    new Connected().commitFor(connection);
  }

  static void disconnected(AbstractConnection connection) {
    Disconnected event = new Disconnected();
    event.bytesOut = connection.count(Counter.BYTES_SENT) + connection.count(Counter.BYTES_WRITTEN);
    event.bytesIn = connection.count(Counter.BYTES_RECEIVED) + connection.count(Counter.BYTES_READ);
    event.packetsResent = connection.count(Counter.PACKETS_RESENT);
    event.commitFor(connection);
  }

  static void failed(AbstractConnection connection, RdmaException failure) {
    Failure event = new Failure();
    event.reason = failure.reason().toString();
    event.problem = failure.problem();
    event.remedy = failure.remedy();
    event.commitFor(connection);
  }
}
