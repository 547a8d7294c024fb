package dev.verbena.ibverbs.cm;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_CONNECT_REQUEST;

import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Diagnosis;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.binding.Structs.RdmaCmEvent;
import dev.verbena.ibverbs.binding.Structs.RdmaEventChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** An event channel of the connection manager, and the ids that report to it. */
public final class CmChannel implements AutoCloseable {
  private final Handle handle;
  private final Map<Long, CmId> ids = new ConcurrentHashMap<>();

  public CmChannel() {
    long channel = Call.RDMA_CREATE_EVENT_CHANNEL.pointer();
    if (channel < 0) {
      throw Diagnosis.ofThisHost().noConnectionManager((int) -channel);
    }
    handle =
        new Handle(
            channel,
            address -> {
              Call.RDMA_DESTROY_EVENT_CHANNEL.attempt(address);
              return 0;
            });
  }

  public Handle handle() {
    return handle;
  }

  public int descriptor() {
    return Memory.getInt(handle.address() + RdmaEventChannel.FD);
  }

  public CmId newId(int portSpace, Consumer<CmEvent> handler) {
    try (Scratch scratch = new Scratch()) {
      long out = scratch.allocate(Long.BYTES);
      Call.RDMA_CREATE_ID.insist("make a connection id", handle.address(), out, 0, portSpace);
      return adopt(Memory.getLong(out), handler);
    }
  }

  /** Shows the next event, if one is waiting, to the observer and then to its id's handler. */
  public void dispatch(Consumer<CmEvent> observer) {
    long raw;
    try (Scratch scratch = new Scratch()) {
      long out = scratch.allocate(Long.BYTES);
      if (Call.RDMA_GET_CM_EVENT.attempt(handle.address(), out) != 0) {
        return;
      }
      raw = Memory.getLong(out);
    }
    // Until the acknowledgement, the event's ids cannot be freed, nor their addresses reused.
    long subject = Memory.getLong(raw + RdmaCmEvent.ID);
    boolean isRequest = Memory.getInt(raw + RdmaCmEvent.EVENT) == RDMA_CM_EVENT_CONNECT_REQUEST;
    CmId target = ids.get(isRequest ? Memory.getLong(raw + RdmaCmEvent.LISTEN_ID) : subject);
    CmId newcomer = isRequest ? adopt(subject, _ -> {}) : null;
    CmEvent event = CmEvent.read(raw, CmId.cardOf(subject), newcomer);
    Call.RDMA_ACK_CM_EVENT.attempt(raw);
    observer.accept(event);
    if (target != null) {
      target.deliver(event);
    } else if (newcomer != null) {
      newcomer.rejectAndClose(new byte[0]);
    }
  }

  void forget(long id) {
    ids.remove(id);
  }

  @Override
  public void close() {
    handle.close();
  }

  private CmId adopt(long address, Consumer<CmEvent> handler) {
    CmId id = new CmId(this, new Handle(address, Call.RDMA_DESTROY_ID::attempt, handle), handler);
    ids.put(address, id);
    return id;
  }
}
