package dev.verbena.netty;

import dev.verbena.sdp.Sdp;
import io.netty.channel.socket.nio.NioSocketChannel;

/** A client's channel, for an event loop that has an {@link SdpIoHandler}. */
public final class SdpSocketChannel extends NioSocketChannel {
  /** Picks devices by address. */
  public SdpSocketChannel() {
    this(Sdp.automatic());
  }

  /** Uses the devices and the rules that were chosen. */
  public SdpSocketChannel(Sdp sdp) {
    super(sdp.provider());
  }
}
