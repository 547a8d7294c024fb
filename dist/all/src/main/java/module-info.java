/** The API and every layer. The devices are found as services. */
module dev.verbena {
  requires transitive dev.verbena.core;
  requires transitive dev.verbena.dat;
  requires transitive dev.verbena.rds;
  requires transitive dev.verbena.sdp;
  requires transitive dev.verbena.transport;
}
