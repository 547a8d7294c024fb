package dev.verbena.agent.strict;

import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds the sockets that stay on TCP whatever the rules say: those to a proxy, and those that any
 * copy of verbena makes for the iwarp device or to find a failure's cause.
 */
final class Exemptions implements Function<Stream<StackFrame>, Boolean> {
  private static final StackWalker STACK = StackWalker.getInstance();
  private static final List<String> ON_THE_WAY =
      List.of("java.", "sun.", "jdk.", "dev.verbena.agent.strict.");
  private static final List<String> OWN =
      List.of("dev.verbena.iwarp.", "dev.verbena.core.", "dev.verbena.sdp.stream.");

  private Exemptions() {}

  /** Returns whether the bind or connect that is under way is one of these. */
  static boolean coverCaller() {
    return STACK.walk(new Exemptions());
  }

  @Override
  public Boolean apply(Stream<StackFrame> frames) {
    for (var each = frames.iterator(); each.hasNext(); ) {
      StackFrame frame = each.next();
      String caller = frame.getClassName();
      if (caller.equals("java.net.HttpConnectSocketImpl")
          || (caller.equals("java.net.SocksSocketImpl")
              && frame.getMethodName().equals("doConnect"))) {
        return true;
      } else if (!isIn(ON_THE_WAY, caller)) {
        // A program may have shaded it under a prefix.
        return isIn(OWN, caller.substring(Math.max(0, caller.indexOf("dev.verbena."))));
      }
    }
    return false;
  }

  private static boolean isIn(List<String> packages, String className) {
    for (String name : packages) {
      if (className.startsWith(name)) {
        return true;
      }
    }
    return false;
  }
}
