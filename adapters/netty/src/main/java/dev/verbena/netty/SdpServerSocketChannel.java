package dev.verbena.netty;

import dev.verbena.sdp.Sdp;
import io.netty.channel.socket.nio.NioServerSocketChannel;

/** A server's channel, for an event loop that has an {@link SdpIoHandler}. */
public final class SdpServerSocketChannel extends NioServerSocketChannel {
  /** Picks devices by address. */
  public SdpServerSocketChannel() {
    this(Sdp.automatic());
  }

  /** Uses the devices and the rules that were chosen. */
  public SdpServerSocketChannel(Sdp sdp) {
    super(sdp.provider());
  }
}
