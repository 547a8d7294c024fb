/** Messages and remote buffers, with callbacks. */
module dev.verbena.transport {
  requires static com.google.errorprone.annotations;
  requires transitive dev.verbena.core;

  exports dev.verbena.transport;
}
