package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.EOPNOTSUPP;
import static dev.verbena.harness.cards.Abi.LOCAL_WRITE;
import static dev.verbena.harness.cards.Abi.MR;
import static dev.verbena.harness.cards.Abi.MW;
import static dev.verbena.harness.cards.Abi.MW_BIND;
import static dev.verbena.harness.cards.Abi.ON_DEMAND;
import static dev.verbena.harness.cards.Abi.REMOTE_ATOMIC;
import static dev.verbena.harness.cards.Abi.REMOTE_WRITE;
import static dev.verbena.harness.cards.Abi.WR;
import static dev.verbena.harness.cards.Abi.ZERO_BASED;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A memory region or a window: the bytes that a key opens, and to what. */
final class Key extends Resource {
  private static final int PAGE = 4096;
  private static int nextIndex = 0x100;

  final Context.Pd pd;
  int value;
  private long start;
  private long base;
  private long length;
  private int access;

  // Only a window that is bound has these.
  private @Nullable Key region;
  private @Nullable Qp owner;

  private Key(Context.Pd pd, int size, long pinned) {
    super(pd.fabric, size, pinned, pd);
    this.pd = pd;
    value = nextIndex++ << 8;
  }

  static Key register(Context.Pd pd, long start, long length, long base, int access) {
    Card card = pd.context.card;
    boolean onDemand = (access & ON_DEMAND) != 0;
    Refusal.unless(!onDemand || card.model.isConnectX(), EOPNOTSUPP);
    Refusal.unless(length > 0 && (start - base) % PAGE == 0, EINVAL);
    Refusal.unless(
        (access & (REMOTE_WRITE | REMOTE_ATOMIC)) == 0 || (access & LOCAL_WRITE) != 0, EINVAL);
    Key key = new Key(pd, MR.size(), onDemand ? 0 : start % PAGE + length);
    key.open(start, base, length, access);
    MR.set(key.address, "lkey", key.value);
    MR.set(key.address, "rkey", key.value);
    pd.fabric.note("access", access);
    return key;
  }

  static Key newWindow(Context.Pd pd) {
    Refusal.unless(pd.context.card.model.isConnectX(), EOPNOTSUPP);
    Key key = new Key(pd, MW.size(), 0);
    MW.set(key.address, "rkey", key.value);
    return key;
  }

  /** Returns the memory that a queue pair reaches with a key, or null if it may not. */
  static @Nullable MemorySegment reach(Qp qp, int value, long address, long length, int needed) {
    Key key = qp.card.keys.get(value);
    boolean local = (needed & ~LOCAL_WRITE) == 0;
    if (key == null
        || key.pd != qp.pd
        || (key.access & needed) != needed
        || (key.owner != null && (local || key.owner != qp))) {
      return null;
    }
    long offset = address - key.base;
    return offset < 0 || length > key.length || offset > key.length - length
        ? null
        : Native.at(key.start + offset, length);
  }

  /** Returns whether the bytes at a real address are in an open region, and so still mapped. */
  static boolean isRegistered(Card card, long address, long length) {
    return card.keys.values().stream()
        .anyMatch(key -> address >= key.start && address + length <= key.start + key.length);
  }

  /** Ends a window that is bound to a queue pair, and returns whether there was one. */
  static boolean invalidate(Qp qp, int value) {
    Key key = qp.card.keys.get(value);
    if (key == null || key.owner != qp) {
      return false;
    }
    key.release();
    return true;
  }

  /** Binds a window as a request says, and returns whether it could. */
  boolean bind(Qp qp, long request) {
    Key mr = at(WR.get(request, "mr"), Key.class);
    long first = WR.get(request, "mw_addr");
    long size = WR.get(request, "mw_length");
    int flags = WR.getInt(request, "mw_access_flags");
    int writes = (flags & (REMOTE_WRITE | REMOTE_ATOMIC)) == 0 ? 0 : LOCAL_WRITE;
    MemorySegment memory = reach(qp, mr.value, first, size, MW_BIND | writes);
    int wanted = WR.getInt(request, "mw_rkey");
    if (memory == null || owner != null || pd != qp.pd || wanted >>> 8 != value >>> 8) {
      return false;
    }
    value = wanted;
    region = mr;
    owner = qp;
    use(mr);
    open(memory.address(), (flags & ZERO_BASED) != 0 ? 0 : first, size, flags);
    return true;
  }

  @Override
  void release() {
    pd.context.card.keys.remove(value);
    if (region != null) {
      stopUsing(region);
    }
    region = null;
    owner = null;
  }

  private void open(long start, long base, long length, int access) {
    this.start = start;
    this.base = base;
    this.length = length;
    this.access = access;
    pd.context.card.keys.put(value, this);
  }
}
