/** Netty channels over RDMA. */
module dev.verbena.netty {
  requires transitive dev.verbena.sdp;
}
