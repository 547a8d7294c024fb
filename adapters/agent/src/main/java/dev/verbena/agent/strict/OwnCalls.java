package dev.verbena.agent.strict;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells verbena's own TCP sockets from the program's, whichever copy of verbena makes them. The
 * iwarp device and the probes for a failure's cause must have real TCP.
 */
final class OwnCalls implements Function<Stream<StackFrame>, Boolean> {
  private static final StackWalker STACK = StackWalker.getInstance(Option.DROP_METHOD_INFO);
  private static final List<String> ON_THE_WAY =
      List.of("java.", "sun.", "jdk.", "dev.verbena.agent.strict.");
  private static final List<String> OWN =
      List.of("dev.verbena.iwarp.", "dev.verbena.core.", "dev.verbena.sdp.stream.");

  private OwnCalls() {}

  /** Returns whether verbena has made the call to the JDK that is under way. */
  static boolean isCaller() {
    return STACK.walk(new OwnCalls());
  }

  @Override
  public Boolean apply(Stream<StackFrame> frames) {
    for (var each = frames.iterator(); each.hasNext(); ) {
      String caller = each.next().getClassName();
      if (!isIn(ON_THE_WAY, caller)) {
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
