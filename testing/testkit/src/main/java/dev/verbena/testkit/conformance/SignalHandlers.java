package dev.verbena.testkit.conformance;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** Reads which function handles each signal. A library that replaces one of the JVM's breaks it. */
final class SignalHandlers {
  private static final int LAST_STANDARD_SIGNAL = 31;
  private static final int ROOM_FOR_SIGACTION = 256;

  private SignalHandlers() {}

  static boolean readable() {
    return "Linux".equals(System.getProperty("os.name"));
  }

  /** Returns the handlers' addresses, by signal number from 1. */
  static List<Long> now() {
    if (!readable()) {
      return List.of();
    }
    Linker linker = Linker.nativeLinker();
    MethodHandle sigaction =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("sigaction"),
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
    List<Long> handlers = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      for (int signal = 1; signal <= LAST_STANDARD_SIGNAL; signal++) {
        MemorySegment action = arena.allocate(ROOM_FOR_SIGACTION, 8);
        int result = (int) sigaction.invokeExact(signal, MemorySegment.NULL, action);
        handlers.add(result == 0 ? action.get(ADDRESS, 0).address() : -1);
      }
    } catch (Throwable e) {
      throw new AssertionError("sigaction could not be called", e);
    }
    return List.copyOf(handlers);
  }
}
