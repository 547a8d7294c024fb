package dev.verbena.agent;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Echoes over Netty's native transport, which it names, and prints the path that it took. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write shows as a missing echo.
final class NettyEcho {
  private static final BlockingQueue<ByteBuf> RECEIVED = new LinkedBlockingQueue<>();

  private NettyEcho() {}

  public static void main(String[] arguments) throws Exception {
    EventLoopGroup group = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
    Path file = Files.createTempFile("verbena", "");
    try {
      Channel listener =
          new ServerBootstrap()
              .group(group)
              .channel(EpollServerSocketChannel.class)
              .childHandler(
                  new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object message) {
                      context.writeAndFlush(message);
                    }
                  })
              .bind(Pairs.ANY_PORT)
              .sync()
              .channel();
      Channel client =
          new Bootstrap()
              .group(group)
              .channel(EpollSocketChannel.class)
              .option(ChannelOption.TCP_NODELAY, false)
              .handler(
                  new SimpleChannelInboundHandler<ByteBuf>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                      RECEIVED.add(Unpooled.copiedBuffer(bytes));
                    }
                  })
              .connect(listener.localAddress())
              .sync()
              .channel();
      int port = ((InetSocketAddress) client.localAddress()).getPort();
      byte[] bytes = new byte[3 << 20];
      new SplittableRandom(1).nextBytes(bytes);
      Files.write(file, bytes);
      Pairs.move(port, () -> echo(client, bytes, 8));
      for (int size = 1; size <= bytes.length; size *= 4) {
        client.write(Unpooled.wrappedBuffer(bytes, 0, 5));
        client.write(new DefaultFileRegion(file.toFile(), 0, size));
        client.flush();
        expect(Unpooled.wrappedBuffer(bytes, 0, 5), Unpooled.wrappedBuffer(bytes, 0, size));
        Thread.sleep(12);
        echo(client, bytes, size);
      }
      System.out.println(
          Pairs.stat(port, "path")
              + " "
              + ((Long) Pairs.stat(port, "fastBytes") > 1 << 20)
              + " "
              + client.config().getOption(ChannelOption.TCP_NODELAY));
      client.close().sync();
      while (Pairs.count("FastSockets") > 0) {
        Thread.sleep(1);
      }
    } finally {
      Files.delete(file);
    }
    System.exit(0);
  }

  private static void echo(Channel client, byte[] bytes, int size) throws InterruptedException {
    client.write(Unpooled.wrappedBuffer(bytes, 0, size / 2));
    client.writeAndFlush(Unpooled.wrappedBuffer(bytes, size / 2, size - size / 2));
    expect(Unpooled.wrappedBuffer(bytes, 0, size));
  }

  private static void expect(ByteBuf... pieces) throws InterruptedException {
    ByteBuf expected = Unpooled.wrappedBuffer(pieces);
    while (expected.isReadable()) {
      ByteBuf piece = RECEIVED.take();
      if (!piece.equals(expected.readSlice(piece.readableBytes()))) {
        System.out.println("wrong bytes");
        System.exit(1);
      }
    }
  }
}
