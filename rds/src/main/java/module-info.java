/** Reliable Datagram Sockets. */
module dev.verbena.rds {
  requires transitive dev.verbena.core;
}
