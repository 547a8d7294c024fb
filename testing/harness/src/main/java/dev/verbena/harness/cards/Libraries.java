package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** What the ibverbs device loads in the place of the C libraries: the doubles, as C functions. */
public final class Libraries implements SymbolLookup {
  private static final Map<String, MemorySegment> STUBS = new ConcurrentHashMap<>();
  private static final FunctionDescriptor SIX_WORDS =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  /** For the device. */
  public Libraries() {
    var _ = Fabric.current();
  }

  @Override
  public Optional<MemorySegment> find(String name) {
    return function(name);
  }

  static Optional<MemorySegment> function(String name) {
    return Functions.ALL.containsKey(name)
        ? Optional.of(STUBS.computeIfAbsent(name, Libraries::stub))
        : Optional.empty();
  }

  private static MemorySegment stub(String name) {
    try {
      MethodHandle enter =
          MethodHandles.lookup()
              .findStatic(
                  Libraries.class,
                  "enter",
                  SIX_WORDS.toMethodType().insertParameterTypes(0, String.class));
      return Linker.nativeLinker().upcallStub(enter.bindTo(name), SIX_WORDS, Arena.global());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Runs a function. An exception that reached C would end the JVM. */
  static long enter(String name, long a, long b, long c, long d, long e, long f) {
    Functions.Body body = Objects.requireNonNull(Functions.ALL.get(name));
    int errno;
    Fabric.LOCK.lock();
    try {
      Fabric.current().checkWorks(name);
      return body.code().applyAsLong(new long[] {a, b, c, d, e, f});
    } catch (Refusal refusal) {
      errno = refusal.errno;
    } catch (RuntimeException | Error violation) {
      Fabric.current()
          .violated(new IllegalStateException(name + ": " + violation.getMessage(), violation));
      errno = EINVAL;
    } finally {
      Fabric.LOCK.unlock();
    }
    long result =
        switch (body.failing()) {
          case NULL -> 0;
          case MINUS_ONE -> -1;
          case NUMBER -> errno;
        };
    Native.set(Native.call("__errno_location", 0, 0), 4, errno);
    return result;
  }
}
