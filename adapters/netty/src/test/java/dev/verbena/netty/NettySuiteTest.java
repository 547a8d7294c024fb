package dev.verbena.netty;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import dev.verbena.sdp.Sdp;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** Netty's published socket tests, on our channels. docs/sdp.md names those that are left out. */
@ExtendWith(LeftOut.class)
final class NettySuiteTest {
  private static final EventLoopGroup LOOPS =
      new MultiThreadIoEventLoopGroup(2, SdpIoHandler.newFactory());

  private static final BootstrapComboFactory<ServerBootstrap, Bootstrap> PAIR =
      new BootstrapComboFactory<>() {
        @Override
        public ServerBootstrap newServerInstance() {
          return new ServerBootstrap().group(LOOPS).channel(SdpServerSocketChannel.class);
        }

        @Override
        public Bootstrap newClientInstance() {
          return new Bootstrap().group(LOOPS).channel(SdpSocketChannel.class);
        }
      };

  /** For the slow tests. */
  private static final List<ByteBufAllocator> ONE_ALLOCATOR = List.of(ByteBufAllocator.DEFAULT);

  /** The suite logs every run under our name. The logger is held so that its level lasts. */
  private static final Logger NETTY = Logger.getLogger("dev.verbena.netty");

  static {
    NETTY.setLevel(Level.WARNING);
  }

  @AfterAll
  static void stop() throws InterruptedException {
    LOOPS.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
  }

  @Nested
  final class CompositeBufferGatheringWrite extends CompositeBufferGatheringWriteTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class AutoRead extends SocketAutoReadTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class BufRelease extends SocketBufReleaseTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class CancelWrite extends SocketCancelWriteTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class CloseForcibly extends SocketCloseForciblyTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class ConditionalWritability extends SocketConditionalWritabilityTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class Connect extends SocketConnectTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class DataReadInitialState extends SocketDataReadInitialStateTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class Echo extends SocketEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class ExceptionHandling extends SocketExceptionHandlingTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class FileRegion extends SocketFileRegionTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class FixedLengthEcho extends SocketFixedLengthEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class GatheringWrite extends SocketGatheringWriteTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class HalfClosed extends SocketHalfClosedTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class MultipleConnect extends SocketMultipleConnectTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class ObjectEcho extends SocketObjectEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class ReadPending extends SocketReadPendingTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class Rst extends SocketRstTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class SpdyEcho extends SocketSpdyEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class SslGreeting extends SocketSslGreetingTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class SslSessionReuse extends SocketSslSessionReuseTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class StartTls extends SocketStartTlsTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class StringEcho extends SocketStringEchoTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class SslEcho extends SocketSslEchoTest {
    @Override
    protected List<ByteBufAllocator> newAllocators() {
      return ONE_ALLOCATOR;
    }

    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }
  }

  @Nested
  final class Addresses extends SocketAddressesTest {
    @Override
    protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
      return List.of(PAIR);
    }

    @Override
    protected void assertAddress(SocketAddress address) {
      assertInstanceOf(InetSocketAddress.class, address);
    }
  }

  @Nested
  final class ChannelNotYetConnected extends SocketChannelNotYetConnectedTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return List.of(PAIR::newClientInstance);
    }
  }

  @Nested
  final class WriteBeforeRegistered extends WriteBeforeRegisteredTest {
    @Override
    protected List<BootstrapFactory<Bootstrap>> newFactories() {
      return List.of(PAIR::newClientInstance);
    }
  }

  @Nested
  final class ShutdownOutputByPeer extends SocketShutdownOutputByPeerTest {
    @Override
    protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
      return List.of(PAIR::newServerInstance);
    }

    @Override
    protected Socket newSocket() {
      return assertDoesNotThrow(() -> Sdp.automatic().socketFactory().createSocket());
    }
  }
}
