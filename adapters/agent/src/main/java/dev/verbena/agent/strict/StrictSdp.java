package dev.verbena.agent.strict;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.sdp.channel.SdpProvider;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.stream.Jdk;
import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Field;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;
import java.util.Set;
import jdk.internal.misc.Unsafe;

/**
 * Installs SDP for rules that ask for it on the wire. A blocking socket changes only once a rule
 * covers it. A channel's class is fixed before its address is known, so every channel is SDP's.
 */
public final class StrictSdp {
  /** It must be in the boot loader before {@link #install}. */
  public static final String CALLS = "dev.verbena.agent.boot.StrictCalls";

  private StrictSdp() {}

  public static void install(Instrumentation jvm, Rules rules)
      throws ReflectiveOperationException, IOException, UnmodifiableClassException {
    Policy policy = new Policy(devices(), rules);
    Set<Module> ours = Set.of(Jdk.class.getModule());
    jvm.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("sun.nio.ch", ours),
        Map.of("java.net", ours),
        Set.of(),
        Map.of());
    StrictSockets.install(policy);
    jvm.redefineClasses(
        Prologues.add(
            Socket.class,
            CALLS,
            Set.of("bind(Ljava/net/SocketAddress;)V", "connect(Ljava/net/SocketAddress;I)V")),
        Prologues.add(
            ServerSocket.class,
            CALLS,
            Set.of("bind(Ljava/net/SocketAddress;I)V", "implAccept(Ljava/net/Socket;)V")));
    Jdk.displace();
    replaceProvider(new SdpProvider(policy));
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
