/** Stream sockets over RDMA. */
module dev.verbena.sdp {
  requires static org.jspecify;
  requires transitive dev.verbena.core;

  exports dev.verbena.sdp;
  exports dev.verbena.sdp.channel to
      dev.verbena.agent;
  exports dev.verbena.sdp.rules to
      dev.verbena.agent;
  exports dev.verbena.sdp.socket to
      dev.verbena.agent;
  exports dev.verbena.sdp.stream to
      dev.verbena.agent;
}
