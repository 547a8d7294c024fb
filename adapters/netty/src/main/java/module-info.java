/** Netty 4.2 channels over SDP. */
module dev.verbena.netty {
  requires static org.jspecify;
  requires transitive dev.verbena.sdp;
  requires transitive io.netty.transport;
  requires io.netty.common;

  exports dev.verbena.netty;
}
