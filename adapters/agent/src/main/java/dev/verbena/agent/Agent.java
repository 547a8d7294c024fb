package dev.verbena.agent;

import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.sdp.channel.SdpProvider;
import dev.verbena.sdp.rules.Rules;
import dev.verbena.sdp.socket.SdpServerSocketImpl;
import dev.verbena.sdp.socket.SdpSocketImpl;
import dev.verbena.sdp.stream.Jdk;
import dev.verbena.sdp.stream.Policy;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts with {@code -javaagent:verbena-agent.jar=RULES}, before the program has any socket. */
public final class Agent {
  private static @Nullable Policy policy;

  /** The provider that the JDK makes from its name. */
  public static final class Provider extends SdpProvider {
    public Provider() {
      super(Objects.requireNonNull(policy));
    }
  }

  private Agent() {}

  /** Reads the rules, and takes the place of the JDK's sockets. Bad rules stop the JVM. */
  @SuppressWarnings("deprecation") // The factories are the only way to reach 'new Socket()'.
  public static void premain(@Nullable String argument, Instrumentation instrumentation)
      throws IOException {
    Policy chosen = new Policy(devices(), rules(argument));
    policy = chosen;
    Set<Module> ours = Set.of(Jdk.class.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("sun.nio.ch", ours),
        Map.of("java.net", ours),
        Set.of(),
        Map.of());
    Jdk.displace();
    System.setProperty(SelectorProvider.class.getName(), Provider.class.getName());
    Socket.setSocketImplFactory(() -> new SdpSocketImpl(chosen));
    ServerSocket.setSocketFactory(() -> new SdpServerSocketImpl(chosen));
  }

  private static Devices devices() {
    String name = System.getProperty("verbena.sdp.device");
    return name == null ? Devices.automatic() : Devices.named(name, DeviceOptions.defaults());
  }

  private static Rules rules(@Nullable String argument) {
    String file = argument != null ? argument : System.getenv("LIBSDP_CONFIG_FILE");
    try {
      if (file == null || file.isEmpty()) {
        throw new IOException("Name a rules file, as in -javaagent:verbena-agent.jar=sdp.conf");
      }
      return Rules.read(Path.of(file));
    } catch (IOException e) {
      // An exception from here would end the JVM with a crash report.
      System.err.println("verbena's SDP agent: " + e.getMessage());
      System.exit(1);
      throw new AssertionError(e);
    }
  }
}
