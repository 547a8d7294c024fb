/** Reliable Datagram Sockets. */
module dev.verbena.rds {
  requires static com.google.errorprone.annotations;
  requires static org.jspecify;
  requires transitive dev.verbena.core;

  exports dev.verbena.rds;
}
