package dev.verbena.sdp;

import dev.verbena.core.Devices;
import dev.verbena.core.ListenOptions;
import dev.verbena.sdp.channel.SdpProvider;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.socket.SdpServerSocketFactory;
import dev.verbena.sdp.socket.SdpSocketFactory;
import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/**
 * Makes sockets and channels that behave as TCP's do, and speak SDP. They are the JDK's own types,
 * and any thread may use them as it would those.
 */
public final class Sdp {
  private static final Sdp AUTOMATIC = on(Devices.automatic());

  private final Policy policy;
  private final SelectorProvider provider;

  private Sdp(Policy policy) {
    this.policy = policy;
    provider = new SdpProvider(policy);
  }

  /** Returns the JVM's own, which picks devices by address: shared memory, a card, else iWARP. */
  public static Sdp automatic() {
    return AUTOMATIC;
  }

  /** Uses some devices. Closing them resets the sockets that are on them. */
  public static Sdp on(Devices devices) {
    return new Sdp(new Policy(Objects.requireNonNull(devices), Rules.ALWAYS));
  }

  /**
   * Returns one that uses SDP where a file's rules say so, and TCP elsewhere.
   *
   * @param file in the format of the JDK's {@code sdp.conf} or of OFED's {@code libsdp.conf}
   * @throws IOException if it cannot be read, or has a bad line, which the message names
   */
  public Sdp withRules(Path file) throws IOException {
    return new Sdp(new Policy(policy.devices(), Rules.read(file), policy.allowedClients()));
  }

  /**
   * Returns one whose listeners admit clients from these addresses alone, those that rules leave on
   * TCP too. By default all may connect.
   *
   * @throws IllegalArgumentException if there is no address
   */
  public Sdp allowedClients(Collection<? extends InetAddress> addresses) {
    Set<InetAddress> allowed = ListenOptions.defaults().peers(addresses).peers();
    return new Sdp(new Policy(policy.devices(), policy.rules(), allowed));
  }

  /** Returns a factory of sockets. */
  public SocketFactory socketFactory() {
    return new SdpSocketFactory(policy);
  }

  /** Returns a factory of server sockets. */
  public ServerSocketFactory serverSocketFactory() {
    return new SdpServerSocketFactory(policy);
  }

  /**
   * Returns the provider of channels. They need one of its selectors, which take the JDK's channels
   * and those of any other {@code Sdp} too.
   */
  public SelectorProvider provider() {
    return provider;
  }
}
