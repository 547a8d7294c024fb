package dev.verbena.ibverbs.binding;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Loads libibverbs and librdmacm, once and for good, and finds each {@link Call} in them. */
public final class Libraries {
  private static final MemorySegment[] ADDRESSES = new MemorySegment[Call.values().length];
  private static final @Nullable String PROBLEM = load();

  private Libraries() {}

  /** Returns why no call can be made, if none can. */
  public static Optional<RdmaException> failure() {
    return Optional.ofNullable(PROBLEM)
        .map(
            problem ->
                new RdmaException(
                    Reason.DEVICE_UNAVAILABLE,
                    problem,
                    "Install rdma-core 25 or later, in the image if this is a container: 'apt install"
                        + " libibverbs1 librdmacm1 ibverbs-providers' or 'dnf install libibverbs"
                        + " librdmacm'. With no card, use the shm or iwarp device."));
  }

  static MemorySegment address(Call call) {
    return ADDRESSES[call.ordinal()];
  }

  /** Loads a library for good, or throws {@link IllegalArgumentException}. */
  static SymbolLookup open(String library) {
    return StandIn.isActive()
        ? StandIn.libraries()
        : SymbolLookup.libraryLookup(library, Arena.global());
  }

  private static @Nullable String load() {
    SymbolLookup all = Linker.nativeLinker().defaultLookup();
    for (String library : List.of("libibverbs.so.1", "librdmacm.so.1")) {
      try {
        all = open(library).or(all);
      } catch (IllegalArgumentException e) {
        return "The ibverbs device needs " + library + ", which is missing or cannot be loaded";
      }
    }
    for (Call call : Call.values()) {
      Optional<MemorySegment> address = all.find(call.symbol());
      if (address.isEmpty()) {
        return "The installed RDMA libraries are too old: they lack " + call.symbol();
      }
      ADDRESSES[call.ordinal()] = address.get();
    }
    return null;
  }
}
