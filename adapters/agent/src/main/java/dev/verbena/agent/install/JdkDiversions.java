package dev.verbena.agent.install;

import dev.verbena.agent.install.CallPatcher.Member;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.util.ArrayList;
import java.util.List;

/** Which calls of the JDK's socket classes are diverted, and to where. */
final class JdkDiversions {
  /**
   * The uses of a member. A class must have one, and none with another descriptor.
   *
   * @param receiver what the new method takes before the old one's arguments
   */
  private record Diversion(
      String owner, String name, String receiver, String target, List<String> descriptors) {}

  private static final String CH = "sun/nio/ch/";
  private static final String FD = "Ljava/io/FileDescriptor;";
  private static final String FAMILY = "Ljava/net/ProtocolFamily;";
  private static final String OPTION = "Ljava/net/SocketOption;";
  private static final String OBJECT = "Ljava/lang/Object;";

  /** Its owner is the class that reads it. */
  private static final Diversion DISPATCHER = call("", "nd", "Lsun/nio/ch/NativeDispatcher;");

  private static final Diversion CONNECT =
      call(
          "Net",
          "connect",
          "(" + FD + "Ljava/net/InetAddress;I)I",
          "(" + FAMILY + FD + "Ljava/net/SocketAddress;)I");
  private static final Diversion ACCEPT =
      call("Net", "accept", "(" + FD + FD + "[Ljava/net/InetSocketAddress;)I");
  private static final Diversion BLOCKING = call("IOUtil", "configureBlocking", "(" + FD + "Z)V");
  private static final Diversion AVAILABLE = call("Net", "available", "(" + FD + ")I");
  private static final Diversion SHUTDOWN = call("Net", "shutdown", "(" + FD + "I)V");
  private static final Diversion URGENT = call("Net", "sendOOB", "(" + FD + "B)I");
  private static final Diversion POLL = call("Net", "poll", "(" + FD + "IJ)I");
  private static final Diversion PARK =
      call("Poller", "poll", "(IIJLjava/util/function/BooleanSupplier;)V");
  private static final Diversion SET_OPTION =
      call(
          "Net",
          "setSocketOption",
          "(" + FD + OPTION + OBJECT + ")V",
          "(" + FD + FAMILY + OPTION + OBJECT + ")V");
  private static final Diversion GET_OPTION =
      call(
          "Net",
          "getSocketOption",
          "(" + FD + OPTION + ")" + OBJECT,
          "(" + FD + FAMILY + OPTION + ")" + OBJECT);

  private final boolean strict;

  /** Under strict rules more calls are diverted, to subclasses of the usual targets. */
  JdkDiversions(boolean strict) {
    this.strict = strict;
  }

  /** Returns the changed classes, or throws if the JDK's are not as they are known. */
  ClassDefinition[] definitions() throws IOException, ClassNotFoundException {
    String sockets = CH + (strict ? "VerbenaStrictCalls" : "VerbenaSocketCalls");
    String selectors = CH + (strict ? "VerbenaStrictSelectorCalls" : "VerbenaSelectorCalls");
    return new ClassDefinition[] {
      patch(
          "NioSocketImpl",
          sockets,
          DISPATCHER,
          CONNECT,
          ACCEPT,
          BLOCKING,
          AVAILABLE,
          SHUTDOWN,
          URGENT,
          POLL,
          PARK,
          SET_OPTION,
          GET_OPTION),
      patch(
          "SocketChannelImpl",
          sockets,
          DISPATCHER,
          CONNECT,
          BLOCKING,
          AVAILABLE,
          SHUTDOWN,
          URGENT,
          SET_OPTION,
          GET_OPTION),
      patch("SelChImpl", sockets, POLL, PARK),
      patch("ServerSocketChannelImpl", sockets, DISPATCHER, ACCEPT),
      patch("AsynchronousSocketChannelImpl", sockets, SHUTDOWN, SET_OPTION, GET_OPTION),
      patch(
          "UnixAsynchronousSocketChannelImpl",
          sockets,
          DISPATCHER,
          CONNECT,
          new Diversion(
              "IOUtil", "configureBlocking", "", "configureAsynchronous", BLOCKING.descriptors()),
          method("Port", "isFixedThreadPool", "()Z")),
      patch("UnixAsynchronousServerSocketChannelImpl", sockets, DISPATCHER, ACCEPT),
      patch(
          "FileChannelImpl",
          sockets,
          method("FileDispatcher", "transferTo", "(" + FD + "JJ" + FD + "Z)J")),
      patch(
          "EPollSelectorImpl",
          selectors,
          call("EPoll", "ctl", "(IIII)I"),
          call("EPoll", "wait", "(IJII)I"),
          call("Poller", "pollSelector", "(IJ)V"),
          call("FileDispatcherImpl", "closeIntFD", "(I)V"))
    };
  }

  /** Returns what else must be diverted in a class, for its sockets to speak SDP. */
  private static List<Diversion> forSdp(String name) {
    String address = "Ljava/net/InetAddress;I)V";
    Diversion bind = call("Net", "bind", "(" + FD + address, "(" + FAMILY + FD + address);
    Diversion local = call("Net", "localAddress", "(" + FD + ")Ljava/net/InetSocketAddress;");
    Diversion preClose = method("NativeDispatcher", "preClose", "(" + FD + "JJ)V");
    Diversion connected = call("Net", "pollConnectNow", "(" + FD + ")Z");
    Diversion server = call("Net", "serverSocket", "()" + FD, "(" + FAMILY + ")" + FD);
    Diversion listen = call("Net", "listen", "(" + FD + "I)V");
    return switch (name) {
      case "NioSocketImpl" -> List.of(bind, local, preClose, connected, server, listen);
      case "SocketChannelImpl" -> List.of(bind, local, preClose, connected);
      case "ServerSocketChannelImpl" -> List.of(bind, local, preClose, server, listen, SET_OPTION);
      default -> List.of();
    };
  }

  private ClassDefinition patch(String name, String calls, Diversion... diversions)
      throws IOException, ClassNotFoundException {
    CallPatcher patcher;
    try (InputStream in = Object.class.getModule().getResourceAsStream(CH + name + ".class")) {
      if (in == null) {
        throw new IOException("this JDK has no class " + name);
      }
      patcher = new CallPatcher(in.readAllBytes());
    }
    List<Diversion> all = new ArrayList<>(List.of(diversions));
    if (strict) {
      all.addAll(forSdp(name));
    }
    for (Diversion diversion : all) {
      if (!apply(patcher, diversion, name, calls)) {
        throw new IOException(
            "this JDK's " + name + " does not use " + diversion.name() + " as the agent knows it");
      }
    }
    return new ClassDefinition(Class.forName("sun.nio.ch." + name, false, null), patcher.toBytes());
  }

  private static boolean apply(CallPatcher patcher, Diversion diversion, String own, String calls) {
    String owner = CH + (diversion.owner().isEmpty() ? own : diversion.owner());
    boolean found = false;
    for (Member member : patcher.members(diversion.name())) {
      if (member.owner().equals(owner)) {
        String old = member.descriptor();
        if (!diversion.descriptors().contains(old)) {
          return false;
        }
        String descriptor =
            old.startsWith("(") ? "(" + diversion.receiver() + old.substring(1) : "()" + old;
        patcher.divert(member, calls, diversion.target(), descriptor);
        found = true;
      }
    }
    return found;
  }

  private static Diversion call(String owner, String name, String... descriptors) {
    return new Diversion(owner, name, "", name, List.of(descriptors));
  }

  private static Diversion method(String owner, String name, String descriptor) {
    return new Diversion(owner, name, "L" + CH + owner + ";", name, List.of(descriptor));
  }
}
