package dev.verbena.agent.install;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.sdp.channel.SdpProvider;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.socket.SdpServerSocketImpl;
import dev.verbena.sdp.socket.SdpSocketImpl;
import dev.verbena.sdp.stream.Jdk;
import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;
import java.util.Set;
import jdk.internal.misc.Unsafe;

/** Puts SDP's sockets in the place of the JDK's, for rules that ask for SDP on the wire. */
final class StrictSdp {
  private StrictSdp() {}

  @SuppressWarnings("deprecation") // The factories are the only way to reach 'new Socket()'.
  static void install(Instrumentation jvm, Rules rules) throws ReflectiveOperationException {
    NativeAccess.grant();
    Policy policy = new Policy(devices(), rules);
    Set<Module> ours = Set.of(Jdk.class.getModule());
    jvm.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("sun.nio.ch", ours),
        Map.of("java.net", ours),
        Set.of(),
        Map.of());
    Jdk.displace();
    replaceProvider(new SdpProvider(policy));
    try {
      Socket.setSocketImplFactory(() -> new SdpSocketImpl(policy));
      ServerSocket.setSocketFactory(() -> new SdpServerSocketImpl(policy));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The JDK would look for a provider among the program's classes, which the agent's are not. */
  private static void replaceProvider(SelectorProvider provider)
      throws ReflectiveOperationException {
    Field instance =
        Class.forName(SelectorProvider.class.getName() + "$Holder").getDeclaredField("INSTANCE");
    Unsafe memory = Unsafe.getUnsafe();
    memory.putReferenceVolatile(
        memory.staticFieldBase(instance), memory.staticFieldOffset(instance), provider);
  }

  private static Devices devices() {
    String name = System.getProperty("verbena.sdp.device");
    try {
      return name == null ? Devices.automatic() : Devices.named(name, DeviceOptions.defaults());
    } catch (RdmaException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
