package dev.verbena.benchmarks.programs;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;

/** A Netty echo of one small message at a time, over {@code tcp} (epoll) or a device. */
public final class NettyEcho {
  private static final int ROUND_TRIPS = 1000;

  private NettyEcho() {}

  public static void main(String[] arguments) throws Exception {
    NettyCarrier carrier = NettyCarrier.named(arguments[0]);
    if (Harness.isServer(arguments)) {
      Channel listener =
          new ServerBootstrap()
              .group(carrier.loop())
              .channelFactory(carrier.servers())
              .childOption(ChannelOption.TCP_NODELAY, true)
              .childHandler(new Echo())
              .bind(Harness.server(arguments))
              .sync()
              .channel();
      Harness.ready(((InetSocketAddress) listener.localAddress()).getPort());
      return;
    }
    byte[] message = new byte[Harness.MESSAGE];
    new SplittableRandom(1).nextBytes(message);
    Rally rally = new Rally(message);
    Channel channel =
        new Bootstrap()
            .group(carrier.loop())
            .channelFactory(carrier.clients())
            .option(ChannelOption.TCP_NODELAY, true)
            .handler(rally)
            .connect(Harness.server(arguments))
            .sync()
            .channel();
    Harness.time(
            arguments,
            () -> {
              var _ = channel.writeAndFlush(channel.alloc().ioBuffer().writeBytes(message));
              rally.ended.acquire();
            })
        .printRoundTrip(ROUND_TRIPS);
  }

  @ChannelHandler.Sharable
  private static class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      var _ = context.writeAndFlush(bytes, context.voidPromise());
    }
  }

  /** Returns the message to the server until it has made its round trips. */
  private static final class Rally extends Echo {
    private final Semaphore ended = new Semaphore(0);
    private final byte[] message;
    private int returns;

    Rally(byte[] message) {
      this.message = message;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      if (++returns % ROUND_TRIPS != 0) {
        super.channelRead(context, bytes);
        return;
      }
      ByteBuf last = (ByteBuf) bytes;
      Harness.verify(Arrays.equals(message, ByteBufUtil.getBytes(last)));
      last.release();
      ended.release();
    }
  }
}
