package dev.verbena.interop.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The lab as a test sees it. The test's own JVM is inside the lab's network, so it can open a
 * device on {@link #HOST} and talk to the one guest at {@link #GUEST}.
 */
public final class Lab {
  /** This machine's address in the lab, on the interface {@code br0}. */
  public static final String HOST = "10.77.0.1";

  /** The guest's address, on its interface {@code eth0}. */
  public static final String GUEST = "10.77.0.11";

  /** The kernel's software devices. */
  public enum SoftDevice {
    /** Soft-RoCE, as {@code rxe0}. */
    RXE,
    /** Soft-iWARP, as {@code siw0}. */
    SIW;

    /** Returns the name of the device in the guest. */
    public String deviceName() {
      return type() + "0";
    }

    private String type() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The guest's processor is emulated: these halve the time that a JVM takes there. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=20";

  private Lab() {}

  /** Makes this the guest's only RDMA device. Each test says which it needs. */
  public static void use(SoftDevice device) throws InterruptedException {
    host(script(), "device", "1", device.type()).finish();
  }

  /** Starts a program in the guest. */
  public static Program guest(String... command) {
    return Program.start(
        String.join(" ", command), List.of(join(List.of(script(), "guest", "1"), command)));
  }

  /** Starts a program on this machine, inside the lab's network. */
  public static Program host(String... command) {
    return Program.start(String.join(" ", command), List.of(command));
  }

  /** Waits until a program in the guest listens on an RDMA port, as few of Linux's tools say so. */
  public static void awaitGuestListener(int port) throws InterruptedException {
    String listening = "rdma resource show cm_id | grep -Eq 'LISTEN.*:" + port + "( |$)'";
    guest("sh", "-c", "until " + listening + "; do sleep 0.2; done").finish();
  }

  /** Returns the command that runs a class of the tests or the product, on either side. */
  public static String[] java(String mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, QUICK_START.split(" "));
    Collections.addAll(
        command,
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "--enable-native-access=ALL-UNNAMED",
        "-cp",
        System.getProperty("java.class.path"),
        mainClass);
    return join(command, arguments);
  }

  /** Returns the command that runs {@code verbena}, on either side. */
  public static String[] verbena(String... arguments) {
    return java("dev.verbena.cli.Main", arguments);
  }

  /** Starts {@code verbena} on this machine, with the arguments in a line. */
  public static Program verbenaHere(String line) {
    return host(verbena(line.split(" ")));
  }

  /** Starts a line of shell in the guest. */
  public static Program guestShell(String line) {
    return guest("sh", "-c", line);
  }

  /** Puts words before a command. */
  public static String[] join(List<String> prefix, String... command) {
    return Stream.concat(prefix.stream(), Stream.of(command)).toArray(String[]::new);
  }

  /** Returns the path of the script that runs the lab. */
  public static String script() {
    String script = System.getProperty("lab.script");
    if (script == null) {
      throw new IllegalStateException("This test needs the lab: run ./verbena-test interop");
    }
    return script;
  }
}
