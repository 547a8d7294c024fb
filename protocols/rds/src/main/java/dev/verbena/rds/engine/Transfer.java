package dev.verbena.rds.engine;

import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import org.jspecify.annotations.Nullable;

/** What goes with a message: a cookie for the receiver, or an RDMA operation on its memory. */
public final class Transfer {
  /** Null if the cookie is only passed on. */
  public @Nullable Operation operation;

  public long cookie;
  public long remoteOffset;
  public @Nullable Region local;
  public long localOffset;
  public long length;
  public long expected;
  public long operand;
  public boolean fenced;
  public boolean silent;
  public boolean notifies;
  public long token;

  /** Returns the key, which is a cookie's low half. */
  public int key() {
    return (int) cookie;
  }

  /** Returns the remote address. Mappings are addressed from 0, plus a cookie's high half. */
  public long address() {
    return (cookie >>> 32) + remoteOffset;
  }

  void copyFrom(Transfer other) {
    operation = other.operation;
    cookie = other.cookie;
    remoteOffset = other.remoteOffset;
    local = other.local;
    localOffset = other.localOffset;
    length = other.length;
    expected = other.expected;
    operand = other.operand;
    fenced = other.fenced;
    silent = other.silent;
    notifies = other.notifies;
    token = other.token;
  }
}
