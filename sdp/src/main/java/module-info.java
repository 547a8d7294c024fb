/** Stream sockets over RDMA. */
module dev.verbena.sdp {
  requires transitive dev.verbena.core;
}
