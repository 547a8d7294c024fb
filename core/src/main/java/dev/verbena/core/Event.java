package dev.verbena.core;

import java.util.Optional;

/** Something that happened outside any request. Immutable. */
public interface Event {
  /** What happened. */
  enum Kind {
    /** A connection was established. */
    CONNECTED,
    /** A connection ended or failed to connect; see {@link Connection#failure}. */
    DISCONNECTED,
    /** A shared receive queue fell below its {@linkplain SharedReceiveQueue#notifyBelow mark}. */
    RECEIVES_LOW,
    /** A port of the device came up. */
    PORT_UP,
    /** A port of the device went down. */
    PORT_DOWN,
    /** The device's addresses changed. */
    ADDRESS_CHANGED,
    /** The device was removed or failed for good. Its connections end; close it. */
    DEVICE_LOST
  }

  /** Returns what happened. */
  Kind kind();

  /** Returns it in words. */
  String description();

  /** Returns the connection that it happened to. */
  Optional<Connection> connection();

  /** Returns the shared receive queue that it happened to. */
  Optional<SharedReceiveQueue> sharedReceiveQueue();
}
