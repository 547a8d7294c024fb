/** Stream sockets over RDMA. */
module dev.verbena.sdp {
  requires static org.jspecify;
  requires transitive dev.verbena.core;

  exports dev.verbena.sdp;
}
