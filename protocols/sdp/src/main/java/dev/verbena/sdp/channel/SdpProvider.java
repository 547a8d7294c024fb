package dev.verbena.sdp.channel;

import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;

/** Makes the stream channels and the selectors, and leaves the rest to the JDK's provider. */
public final class SdpProvider extends SelectorProvider {
  private final Policy policy;

  public SdpProvider(Policy policy) {
    this.policy = policy;
  }

  /** Refuses an address that a channel of this family cannot have. With none, it can have any. */
  static void checkFamily(@Nullable ProtocolFamily family, InetSocketAddress address) {
    if (family == StandardProtocolFamily.INET && address.getAddress() instanceof Inet6Address) {
      throw new UnsupportedAddressTypeException();
    }
  }

  @Override
  public AbstractSelector openSelector() throws IOException {
    return new SdpSelector(this);
  }

  @Override
  public SocketChannel openSocketChannel() throws IOException {
    return new SdpSocketChannel(this, policy, provider().openSocketChannel(), null);
  }

  @Override
  public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
    SocketChannel plain = provider().openSocketChannel(family);
    return family == StandardProtocolFamily.UNIX
        ? plain
        : new SdpSocketChannel(this, policy, plain, family);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel() throws IOException {
    return new SdpServerSocketChannel(this, policy, provider().openServerSocketChannel(), null);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
    ServerSocketChannel plain = provider().openServerSocketChannel(family);
    return family == StandardProtocolFamily.UNIX
        ? plain
        : new SdpServerSocketChannel(this, policy, plain, family);
  }

  @Override
  public DatagramChannel openDatagramChannel() throws IOException {
    return provider().openDatagramChannel();
  }

  @Override
  public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
    return provider().openDatagramChannel(family);
  }

  @Override
  public Pipe openPipe() throws IOException {
    return provider().openPipe();
  }

  @Override
  public @Nullable Channel inheritedChannel() throws IOException {
    return provider().inheritedChannel();
  }
}
