package dev.verbena.netty;

import static dev.verbena.harness.Waits.ANY_PORT;
import static dev.verbena.harness.Waits.until;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.harness.Certificates;
import dev.verbena.harness.Seeds;
import dev.verbena.sdp.Sdp;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.ByteArrayOutputStream;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"shm", "iwarp", "roce"})
final class NettyTest {
  private final Devices devices;
  private final Sdp sdp;
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(2, SdpIoHandler.newFactory());

  NettyTest(String device) {
    devices = Devices.named(device, DeviceOptions.defaults());
    sdp = Sdp.on(devices);
  }

  @AfterEach
  void stop() throws InterruptedException {
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
    devices.close();
  }

  @Test
  void megabytesEchoThroughAnSslEngine() throws Exception {
    byte[] data = new byte[4 << 20];
    new SplittableRandom(Seeds.first()).nextBytes(data);
    ByteArrayOutputStream echo = new ByteArrayOutputStream();
    Channel server =
        new ServerBootstrap()
            .group(loops)
            .channelFactory(
                (io.netty.channel.ChannelFactory<SdpServerSocketChannel>)
                    () -> new SdpServerSocketChannel(sdp))
            .childHandler(
                secured(
                    false,
                    (channel, bytes) -> {
                      var _ = channel.writeAndFlush(bytes.retain());
                    }))
            .bind(ANY_PORT)
            .sync()
            .channel();
    Channel client =
        new Bootstrap()
            .group(loops)
            .channelFactory(
                (io.netty.channel.ChannelFactory<SdpSocketChannel>) () -> new SdpSocketChannel(sdp))
            .handler(secured(true, (_, bytes) -> echo.writeBytes(ByteBufUtil.getBytes(bytes))))
            .connect(server.localAddress())
            .sync()
            .channel();
    client.writeAndFlush(Unpooled.wrappedBuffer(data)).sync();
    until(() -> echo.size() == data.length);
    assertArrayEquals(data, echo.toByteArray());
  }

  @Test
  void grpcsOwnHealthServiceRunsUnchanged() throws Exception {
    HealthStatusManager health = new HealthStatusManager();
    Server server =
        NettyServerBuilder.forAddress(ANY_PORT)
            .channelFactory(() -> new SdpServerSocketChannel(sdp))
            .bossEventLoopGroup(loops)
            .workerEventLoopGroup(loops)
            .addService(health.getHealthService())
            .build()
            .start();
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(server.getListenSockets().getFirst())
            .channelFactory(() -> new SdpSocketChannel(sdp))
            .eventLoopGroup(loops)
            .usePlaintext()
            .build();
    try {
      var stub = HealthGrpc.newBlockingStub(channel);
      assertEquals(
          ServingStatus.SERVING, stub.check(HealthCheckRequest.getDefaultInstance()).getStatus());
      var changes = stub.watch(HealthCheckRequest.getDefaultInstance());
      assertEquals(ServingStatus.SERVING, changes.next().getStatus());
      health.enterTerminalState();
      assertEquals(ServingStatus.NOT_SERVING, changes.next().getStatus());
    } finally {
      channel.shutdownNow().awaitTermination(5, TimeUnit.SECONDS);
      server.shutdownNow().awaitTermination();
    }
  }

  private static ChannelHandler secured(boolean isClient, BiConsumer<Channel, ByteBuf> reader) {
    return new ChannelInitializer<Channel>() {
      @Override
      protected void initChannel(Channel channel) {
        SSLEngine engine = Certificates.CONTEXT.createSSLEngine();
        engine.setUseClientMode(isClient);
        channel
            .pipeline()
            .addLast(
                new SslHandler(engine),
                new SimpleChannelInboundHandler<ByteBuf>() {
                  @Override
                  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                    reader.accept(channel, bytes);
                  }
                });
      }
    };
  }
}
