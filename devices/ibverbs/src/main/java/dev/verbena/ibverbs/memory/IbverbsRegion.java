package dev.verbena.ibverbs.memory;

import static dev.verbena.ibverbs.binding.Constants.EFAULT;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_MW_BIND;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_ON_DEMAND;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_RELAXED_ORDERING;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_READ;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_REMOTE_WRITE;

import dev.verbena.core.Access;
import dev.verbena.core.Capability;
import dev.verbena.core.spi.AbstractRegion;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvMr;
import dev.verbena.linux.Errno;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A memory region in C. Local requests always name its bytes by their real addresses, because some
 * providers copy to them. So one that peers know by an offset is registered a second time, for
 * them.
 */
public final class IbverbsRegion extends AbstractRegion {
  private final IbverbsDomain domain;
  private final Handle handle;
  private final Consumer<IbverbsRegion> afterwards;
  private final long cardAddress;
  private final long remoteAddress;
  private final int localKey;
  private final int remoteKey;
  private final boolean takesWindows;
  private final boolean takesReads;

  /**
   * Its further registrations, by local key. Also the lock that keeps a new one and the close
   * apart.
   */
  private final Map<Integer, Handle> aliases = new HashMap<>();

  /** Registers memory. {@code afterwards} runs once the card has let go of it. */
  IbverbsRegion(
      IbverbsDomain domain,
      MemorySegment memory,
      Set<Access> access,
      Consumer<IbverbsRegion> afterwards) {
    super(domain, memory, access);
    this.domain = domain;
    this.afterwards = afterwards;
    cardAddress = memory.address();
    boolean byOffset = hasLowAddress(access);
    // A card keeps an address's place in its page.
    remoteAddress = byOffset ? cardAddress % Pages.SIZE : cardAddress;
    if (remoteAddress != 0 && access.contains(Access.ZERO_BASED)) {
      throw new IllegalArgumentException(
          "A card needs a zero-based region to start on a page boundary: use Access.PAGE_BASED");
    }
    int localFlags = memory.isReadOnly() ? 0 : IBV_ACCESS_LOCAL_WRITE;
    int flags = localFlags | (byOffset ? 0 : remoteFlags(access));
    takesReads = (flags & IBV_ACCESS_REMOTE_WRITE) != 0;
    // A card binds no window to pages that may be absent.
    boolean windows =
        domain.device().supports(Capability.WINDOWS) && !access.contains(Access.ON_DEMAND);
    long mr = register(0, size(), cardAddress, windows ? flags | IBV_ACCESS_MW_BIND : flags);
    if (mr == -EFAULT && windows && memory.isReadOnly()) {
      // The kernel pins for writing whatever can have windows.
      windows = false;
      mr = register(0, size(), cardAddress, flags);
    }
    takesWindows = windows;
    handle = adopt(mr, size());
    Handle remote = handle;
    if (byOffset) {
      try {
        remote =
            adopt(register(0, size(), remoteAddress, localFlags | remoteFlags(access)), size());
      } catch (RuntimeException e) {
        handle.close();
        throw e;
      }
      aliases.put(localKeyOf(remote), remote);
    }
    localKey = localKeyOf(handle);
    remoteKey = Memory.getInt(remote.address() + IbvMr.RKEY);
    domain.localKeys().add(localKey);
  }

  private static int localKeyOf(Handle registration) {
    return Memory.getInt(registration.address() + IbvMr.LKEY);
  }

  public static int remoteFlags(Set<Access> access) {
    return (access.contains(Access.REMOTE_READ) ? IBV_ACCESS_REMOTE_READ : 0)
        | (access.contains(Access.REMOTE_WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0)
        | (access.contains(Access.REMOTE_ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  }

  public Handle handle() {
    return handle;
  }

  /** Returns the address of the first byte in local requests. */
  public long cardAddress() {
    return cardAddress;
  }

  public boolean takesWindows() {
    return takesWindows;
  }

  /** Returns whether its own key lets an iWARP card place a read's data. */
  public boolean takesReads() {
    return takesReads;
  }

  /**
   * Opens just these bytes to the answer to a read, under a new key, until {@link #closeSink} or
   * the region's close. Returns the key, or if the region has closed its own dead one.
   */
  public int openSink(long offset, long length) {
    synchronized (aliases) {
      if (isClosed()) {
        return localKey;
      }
      int flags = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
      Handle sink = adopt(register(offset, length, cardAddress + offset, flags), length);
      aliases.put(localKeyOf(sink), sink);
      return localKeyOf(sink);
    }
  }

  public void closeSink(int key) {
    synchronized (aliases) {
      Handle sink = aliases.remove(key);
      if (sink != null) {
        sink.close();
      }
    }
  }

  public int localKey() {
    return localKey;
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  protected long remoteAddress() {
    return remoteAddress;
  }

  @Override
  protected void release() {
    domain.finishCopies();
    domain.localKeys().remove(localKey);
    synchronized (aliases) {
      aliases.values().forEach(Handle::close);
      aliases.clear();
    }
    handle.close();
    afterwards.accept(this);
  }

  /** Registers some of the bytes, and returns the result or the negated error number. */
  private long register(long offset, long length, long address, int flags) {
    long pd = domain.handle().address();
    int needed = flags | (access().contains(Access.ON_DEMAND) ? IBV_ACCESS_ON_DEMAND : 0);
    if (access().contains(Access.RELAXED_ORDERING)) {
      long mr =
          Call.IBV_REG_MR_IOVA.pointer(
              pd, cardAddress + offset, length, address, needed | IBV_ACCESS_RELAXED_ORDERING);
      // Old libraries and kernels refuse the flag, where new ones ignore it.
      if (mr != -Errno.EINVAL) {
        return mr;
      }
    }
    return Call.IBV_REG_MR_IOVA.pointer(pd, cardAddress + offset, length, address, needed);
  }

  private Handle adopt(long mr, long length) {
    if ((mr == -Errno.EOPNOTSUPP || mr == -Errno.EINVAL) && access().contains(Access.ON_DEMAND)) {
      throw CallFailures.noOnDemandPaging(domain.device().name());
    } else if (mr < 0) {
      throw CallFailures.ofRegistration(length, (int) -mr);
    }
    return new Handle(mr, Call.IBV_DEREG_MR::attempt, domain.handle());
  }
}
