package dev.verbena.ibverbs.memory;

import static dev.verbena.ibverbs.binding.Constants.EFAULT;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_LOCAL_WRITE;
import static dev.verbena.ibverbs.binding.Constants.IBV_ACCESS_MW_BIND;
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
import java.util.Set;
import java.util.function.Consumer;

/** A memory region in C. */
public final class IbverbsRegion extends AbstractRegion {
  private final Handle handle;
  private final Consumer<IbverbsRegion> afterwards;
  private final long cardAddress;
  private final int localKey;
  private final int remoteKey;
  private final boolean takesWindows;

  /** Registers memory. {@code afterwards} runs once the card has let go of it. */
  IbverbsRegion(
      IbverbsDomain domain,
      MemorySegment memory,
      Set<Access> access,
      Consumer<IbverbsRegion> afterwards) {
    super(domain, memory, access);
    this.afterwards = afterwards;
    boolean zeroBased = access.contains(Access.ZERO_BASED);
    cardAddress = zeroBased ? 0 : memory.address();
    int flags = remoteFlags(access) | (memory.isReadOnly() ? 0 : IBV_ACCESS_LOCAL_WRITE);
    boolean windows = domain.device().supports(Capability.WINDOWS);
    long mr = register(domain, windows ? flags | IBV_ACCESS_MW_BIND : flags);
    if (mr == -EFAULT && windows && memory.isReadOnly()) {
      // The kernel pins for writing whatever can have windows.
      windows = false;
      mr = register(domain, flags);
    }
    takesWindows = windows;
    if (mr == -Errno.EINVAL && zeroBased) {
      throw new IllegalArgumentException(
          "A card needs a zero-based region to start on a page boundary");
    } else if (mr < 0) {
      throw CallFailures.ofRegistration(size(), (int) -mr);
    }
    handle = new Handle(mr, Call.IBV_DEREG_MR::attempt, domain.handle());
    localKey = Memory.getInt(mr + IbvMr.LKEY);
    remoteKey = Memory.getInt(mr + IbvMr.RKEY);
    domain.localKeys().add(localKey);
  }

  public static int remoteFlags(Set<Access> access) {
    return (access.contains(Access.REMOTE_READ) ? IBV_ACCESS_REMOTE_READ : 0)
        | (access.contains(Access.REMOTE_WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0)
        | (access.contains(Access.REMOTE_ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
  }

  public Handle handle() {
    return handle;
  }

  /** Returns the address by which the card knows the first byte, in local requests too. */
  public long cardAddress() {
    return cardAddress;
  }

  public boolean takesWindows() {
    return takesWindows;
  }

  public int localKey() {
    return localKey;
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  protected void release() {
    ((IbverbsDomain) domain()).localKeys().remove(localKey);
    handle.close();
    afterwards.accept(this);
  }

  private long register(IbverbsDomain domain, int flags) {
    return Call.IBV_REG_MR_IOVA.pointer(
        domain.handle().address(), memory().address(), size(), cardAddress, flags);
  }
}
