package dev.verbena.cli.agent;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Replaces this process with {@code execvp(3)}. The new program keeps the process id and the
 * terminal, so it gets every signal itself, and its exit status needs no passing on.
 */
final class Exec {
  private static final boolean LINUX = System.getProperty("os.name").equals("Linux");
  private static final Charset NATIVE = Charset.forName(System.getProperty("native.encoding"));
  private static final int SIG_SETMASK = LINUX ? 2 : 3;
  private static final int SIGSET_BYTES = 128;
  private static final int F_SETFD = 2;
  private static final int FD_CLOEXEC = 1;

  private Exec() {}

  /**
   * Sets a variable and becomes the command, which must be the last of this process's arguments.
   * Returns only if that fails.
   */
  static IOException replaceProcess(List<String> command, String variable, String value)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      List<byte[]> arguments = bytesOf(command);
      MemorySegment argv = arena.allocate(ADDRESS, arguments.size() + 1L);
      for (int i = 0; i < arguments.size(); i++) {
        argv.setAtIndex(ADDRESS, i, string(arena, arguments.get(i)));
      }
      MemorySegment name = arena.allocateFrom(variable);
      if (call("setenv", List.of(name, string(arena, value.getBytes(NATIVE)), 1)) != 0) {
        return new IOException("There is no memory to set " + variable);
      }
      closeJarsOnExec();
      // The JVM blocks SIGQUIT in this thread, and a mask outlives the exec.
      call(
          "pthread_sigmask",
          List.of(SIG_SETMASK, arena.allocate(SIGSET_BYTES, 8), MemorySegment.NULL));
      call("execvp", List.of(argv.getAtIndex(ADDRESS, 0), argv));
    }
    return new IOException(
        "Cannot run '%s'.%nCheck that it is on the PATH, and that it may be executed."
            .formatted(command.getFirst()));
  }

  /** Takes the bytes from Linux, since the JVM has lost those that its locale cannot decode. */
  private static List<byte[]> bytesOf(List<String> command) throws IOException {
    if (!LINUX) {
      return command.stream().map(each -> each.getBytes(NATIVE)).toList();
    }
    String[] all = Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0", -1);
    int end = all.length - 1;
    return Arrays.stream(all, end - command.size(), end)
        .map(each -> each.getBytes(ISO_8859_1))
        .toList();
  }

  /** The JVM leaves its class path open. Descriptors that the caller passed in must stay. */
  private static void closeJarsOnExec() throws IOException {
    for (File open :
        Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      int descriptor = Integer.parseInt(open.getName());
      if (descriptor > 2 && open.getCanonicalPath().endsWith(".jar")) {
        call("fcntl", List.of(descriptor, F_SETFD, FD_CLOEXEC), Linker.Option.firstVariadicArg(2));
      }
    }
  }

  private static MemorySegment string(Arena arena, byte[] bytes) {
    return arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1));
  }

  /** Calls a function of the C library that takes ints and pointers, and returns an int. */
  private static int call(String name, List<Object> arguments, Linker.Option... options)
      throws IOException {
    Linker linker = Linker.nativeLinker();
    MemoryLayout[] layouts =
        arguments.stream()
            .map(each -> each instanceof Integer ? JAVA_INT : ADDRESS)
            .toArray(MemoryLayout[]::new);
    try {
      return (int)
          linker
              .downcallHandle(
                  linker.defaultLookup().findOrThrow(name),
                  FunctionDescriptor.of(JAVA_INT, layouts),
                  options)
              .invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IOException(
          "Cannot call %s on this system.%nGive java the flag -javaagent:%s instead."
              .formatted(name, AgentCommand.jar()),
          e);
    }
  }
}
