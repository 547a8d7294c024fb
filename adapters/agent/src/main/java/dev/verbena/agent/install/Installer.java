package dev.verbena.agent.install;

import dev.verbena.agent.boot.Services;
import dev.verbena.agent.strict.StrictSdp;
import dev.verbena.sdp.rules.Rules;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.loader.BootLoader;
import org.jspecify.annotations.Nullable;

/**
 * Installs the agent before the program starts. It initializes none of the JDK's network classes,
 * whose settings a program may still make.
 */
public final class Installer {
  private static final int KNOWN_JAVA = 25;
  private static final String BOOT = "dev.verbena.agent.boot.";

  /** What the JDK's classes must be able to find, each after its supertypes. */
  private static final String[] BOOT_CLASSES = {
    BOOT + "Services",
    BOOT + "Services$Spin",
    BOOT + "JdkCalls",
    BOOT + "JdkCalls$Holder",
    BOOT + "FastPath",
    BOOT + "DescriptorTable",
    BOOT + "TrackedSocket",
    BOOT + "Interest",
    BOOT + "Watch",
    BOOT + "NettyCalls",
    BOOT + "BeanCalls",
    "sun.nio.ch.VerbenaJdkCalls",
    "sun.nio.ch.VerbenaDispatcher",
    "sun.nio.ch.VerbenaSocketCalls",
    "sun.nio.ch.VerbenaSelectorCalls"
  };

  private static final String[] STRICT_BOOT_CLASSES = {
    BOOT + "StrictSocket",
    BOOT + "StrictSocket$Factory",
    BOOT + "StrictSocket$Selection",
    "sun.nio.ch.VerbenaStrictDispatcher",
    "sun.nio.ch.VerbenaStrictCalls",
    "sun.nio.ch.VerbenaStrictSelectorCalls"
  };

  private Installer() {}

  /**
   * Returns null, or why sockets cannot move here.
   *
   * @throws IllegalArgumentException if the rules are bad
   */
  public static @Nullable String install(@Nullable String argument, Instrumentation jvm)
      throws ReflectiveOperationException, IOException, UnmodifiableClassException {
    Rules rules = rules(argument);
    open(jvm, Installer.class.getModule());
    JavaLangAccess access = SharedSecrets.getJavaLangAccess();
    if (access.findBootstrapClassOrNull(BOOT_CLASSES[0]) != null) {
      return rules == null ? null : "it was given twice, and the second's rules are not used";
    }
    boolean strict = rules != null && rules.hasStrictRule();
    String refusal = unsupported();
    if (refusal == null) {
      try {
        divert(jvm, access, rules, strict);
      } catch (IOException e) {
        refusal = e.getMessage();
      }
    }
    return refusal != null && strict ? refusal + "; so its strict rules do not apply" : refusal;
  }

  private static @Nullable Rules rules(@Nullable String argument) {
    String file = argument != null ? argument : System.getenv("LIBSDP_CONFIG_FILE");
    try {
      return file == null || file.isEmpty() ? null : Rules.read(Path.of(file));
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static @Nullable String unsupported() {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");
    if (!system.equals("Linux") || !(processor.equals("amd64") || processor.equals("aarch64"))) {
      return "it needs Linux on x86-64 or AArch64, and this is " + system + " on " + processor;
    }
    int java = Runtime.version().feature();
    return java == KNOWN_JAVA ? null : "it knows Java " + KNOWN_JAVA + ", and this is Java " + java;
  }

  /** Gives a module of the agent's what it needs of the JDK. The program's modules gain nothing. */
  private static void open(Instrumentation jvm, Module module) {
    Set<Module> to = Set.of(module);
    jvm.redefineModule(
        Object.class.getModule(),
        to,
        Map.of(
            "jdk.internal.access", to,
            "jdk.internal.loader", to,
            "jdk.internal.misc", to,
            "sun.net", to,
            "sun.nio.ch", to),
        Map.of(),
        Set.of(),
        Map.of());
  }

  private static void divert(
      Instrumentation jvm, JavaLangAccess access, @Nullable Rules rules, boolean strict)
      throws IOException, ClassNotFoundException, UnmodifiableClassException {
    ClassDefinition[] changed = new JdkDiversions(strict).definitions();
    open(jvm, BootLoader.getUnnamedModule());
    defineInBoot(access, BOOT_CLASSES);
    if (strict) {
      defineInBoot(access, STRICT_BOOT_CLASSES);
      NativeAccess.grant();
      StrictSdp.install(Objects.requireNonNull(rules));
    }
    Boot.start(jvm, rules);
    // All change at once, or none.
    jvm.redefineClasses(changed);
    jvm.addTransformer(new LateDiversions());
  }

  private static void defineInBoot(JavaLangAccess access, String... names) throws IOException {
    for (String name : names) {
      try (InputStream in =
          Installer.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
        access.defineClass(null, name, in.readAllBytes(), null, "verbena-agent");
      }
    }
  }

  /** Checking a class that names the boot classes may load them, so it must wait for them. */
  private static final class Boot {
    static void start(Instrumentation jvm, @Nullable Rules rules) {
      Services services = new AgentServices(rules);
      Services.install(services);
      String factory = LateDiversions.BEAN_FACTORY.replace('/', '.');
      for (Class<?> loaded : jvm.getAllLoadedClasses()) {
        // An earlier agent has used it, and it is too late to see its server being made.
        if (loaded.getName().equals(factory)) {
          services.registerBean(ManagementFactory.getPlatformMBeanServer());
        }
      }
    }
  }
}
