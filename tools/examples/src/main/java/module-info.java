/** Small whole programs. Each takes a device's name as its one optional argument. */
module dev.verbena.examples {
  requires dev.verbena.core;
  requires dev.verbena.transport;
  requires dev.verbena.sdp;
  requires dev.verbena.rds;
  requires dev.verbena.dat;
}
