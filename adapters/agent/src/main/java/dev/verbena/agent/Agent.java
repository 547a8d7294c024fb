package dev.verbena.agent;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/**
 * Starts with {@code -javaagent:verbena-agent.jar[=RULES]}. It is compiled for Java 8, so that an
 * older JVM can be told why it stays on TCP.
 */
public final class Agent {
  private Agent() {}

  /** Installs the agent, or says in one line why not. Only bad rules stop the JVM. */
  public static void premain(@Nullable String rules, Instrumentation instrumentation) {
    String java = System.getProperty("java.specification.version");
    if (java.startsWith("1.") || Integer.parseInt(java) < 25) {
      standAside("it needs Java 25, and this is Java " + java);
      return;
    }
    try {
      File jar = new File(Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      Object refusal =
          Class.forName("dev.verbena.agent.install.Installer", true, new PrivateLoader(jar))
              .getMethod("install", String.class, Instrumentation.class)
              .invoke(null, rules, instrumentation);
      if (refusal != null) {
        standAside(refusal.toString());
      }
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof IllegalArgumentException) {
        // An exception from here would end the JVM with a crash report.
        System.err.println("verbena's agent: " + e.getCause().getMessage());
        System.exit(1);
      }
      standAside(String.valueOf(e.getCause()));
    } catch (Exception | LinkageError e) {
      standAside(e.toString());
    }
  }

  private static void standAside(String reason) {
    System.err.println("verbena's agent leaves this program on TCP: " + reason);
  }
}
