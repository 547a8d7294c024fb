/** Messages and remote buffers, with callbacks. */
module dev.verbena.transport {
  requires transitive dev.verbena.core;

  exports dev.verbena.transport;
}
