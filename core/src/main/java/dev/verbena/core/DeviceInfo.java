package dev.verbena.core;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** What is known of a device without opening it. See {@link Device#list}. */
public interface DeviceInfo {
  /** Returns the name that {@link Device#open} takes. */
  String name();

  /** Returns what the device is, in a line. */
  String description();

  /** Returns the local addresses that it can listen on. */
  List<InetAddress> addresses();

  /** Returns why it cannot open here, or nothing if it can. */
  Optional<RdmaException> failure();

  /** Returns what will slow or limit it here, each with its remedy. */
  List<RdmaException> warnings();
}
