package dev.verbena.netty;

import dev.verbena.sdp.Sdp;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.nio.NioIoHandler;

/** Makes the I/O handlers that SDP's channels need. They serve Netty's NIO channels too. */
public final class SdpIoHandler {
  private SdpIoHandler() {}

  /** Returns a factory, for a {@code MultiThreadIoEventLoopGroup}. */
  public static IoHandlerFactory newFactory() {
    return NioIoHandler.newFactory(Sdp.automatic().provider());
  }
}
