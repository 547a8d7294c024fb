package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_OPTION_ID;
import static dev.verbena.ibverbs.binding.Constants.RDMA_OPTION_ID_TOS;

import dev.verbena.core.Gid;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.RdmaCmId;
import dev.verbena.ibverbs.card.Cards;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** An id of the connection manager: its counterpart of a socket. One owner closes it, once. */
public final class CmId implements AutoCloseable {
  private final CmChannel channel;
  private final Handle handle;
  private volatile Consumer<CmEvent> handler;

  CmId(CmChannel channel, Handle handle, Consumer<CmEvent> handler) {
    this.channel = channel;
    this.handle = handle;
    this.handler = handler;
  }

  static Optional<String> cardOf(long id) {
    long context = Memory.getLong(id + RdmaCmId.VERBS);
    return context == 0 ? Optional.empty() : Optional.of(Cards.nameOf(context));
  }

  /** Returns a timeout as the manager takes it. */
  public static long milliseconds(Duration timeout) {
    return Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 1, Integer.MAX_VALUE);
  }

  public Handle handle() {
    return handle;
  }

  public long address() {
    return handle.address();
  }

  /** Sets who gets its events, on the device's thread. One may still arrive after the close. */
  void onEvent(Consumer<CmEvent> handler) {
    this.handler = handler;
  }

  void deliver(CmEvent event) {
    handler.accept(event);
  }

  /** Returns the card that its address led to, if it has one. */
  public Optional<String> card() {
    return cardOf(address());
  }

  /** Returns the card's port that its address led to. */
  public int port() {
    return Memory.getUnsignedByte(address() + RdmaCmId.PORT_NUM);
  }

  public Gid sourceGid() {
    return Memory.getGid(address() + RdmaCmId.ROUTE__ADDR__ADDR__IBADDR__SGID);
  }

  /**
   * Has the route, or on iWARP the TCP connection, use a traffic class unless that is 0. Returns 0
   * or the error number.
   */
  public int setTrafficClass(int trafficClass) {
    if (trafficClass == 0) {
      return 0;
    }
    try (Scratch scratch = new Scratch()) {
      long value = scratch.copyOf(new byte[] {(byte) trafficClass});
      return Call.RDMA_SET_OPTION.attempt(address(), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, value, 1);
    }
  }

  public InetSocketAddress localAddress() {
    return Memory.getSocketAddress(address() + RdmaCmId.ROUTE__ADDR__SRC_ADDR);
  }

  InetSocketAddress remoteAddress() {
    return Memory.getSocketAddress(address() + RdmaCmId.ROUTE__ADDR__DST_ADDR);
  }

  /** Returns 0 or the error number. */
  public int bind(InetSocketAddress local) {
    try (Scratch scratch = new Scratch()) {
      return Call.RDMA_BIND_ADDR.attempt(address(), scratch.copyOf(local));
    }
  }

  void rejectAndClose(byte[] privateData) {
    try (Scratch scratch = new Scratch()) {
      // It fails only if the peer has gone already.
      Call.RDMA_REJECT.attempt(address(), scratch.copyOf(privateData), privateData.length);
    }
    close();
  }

  @Override
  public void close() {
    channel.forget(address());
    handle.close();
  }
}
