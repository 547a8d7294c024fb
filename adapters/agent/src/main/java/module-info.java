/** The Java agent that puts a program's sockets on SDP. */
module dev.verbena.agent {
  requires static org.jspecify;
  requires java.instrument;
  requires dev.verbena.sdp;

  exports dev.verbena.agent to
      java.base,
      java.instrument;
}
