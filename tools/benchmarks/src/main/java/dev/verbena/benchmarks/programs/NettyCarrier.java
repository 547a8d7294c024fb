package dev.verbena.benchmarks.programs;

import dev.verbena.netty.SdpIoHandler;
import dev.verbena.netty.SdpServerSocketChannel;
import dev.verbena.netty.SdpSocketChannel;
import dev.verbena.sdp.Sdp;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;

/** The three things that a Netty program changes to move from epoll to SDP. */
record NettyCarrier(
    EventLoopGroup loop, ChannelFactory<ServerChannel> servers, ChannelFactory<Channel> clients) {
  static NettyCarrier named(String name) {
    Sdp sdp = BlockingSockets.sdp(name);
    return sdp == null
        ? new NettyCarrier(
            loop(EpollIoHandler.newFactory()),
            EpollServerSocketChannel::new,
            EpollSocketChannel::new)
        : new NettyCarrier(
            loop(SdpIoHandler.newFactory()),
            () -> new SdpServerSocketChannel(sdp),
            () -> new SdpSocketChannel(sdp));
  }

  private static EventLoopGroup loop(IoHandlerFactory handlers) {
    return new MultiThreadIoEventLoopGroup(1, Thread.ofPlatform().daemon().factory(), handlers);
  }
}
