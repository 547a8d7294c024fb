package dev.verbena.ibverbs.card;

import static dev.verbena.ibverbs.binding.Constants.EIO;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_DEVICE_FATAL;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_GID_CHANGE;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_LID_CHANGE;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_PORT_ACTIVE;
import static dev.verbena.ibverbs.binding.Constants.IBV_EVENT_PORT_ERR;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.Event;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.Structs.IbvAsyncEvent;
import dev.verbena.ibverbs.binding.Structs.IbvCompChannel;
import dev.verbena.ibverbs.binding.Structs.IbvContext;
import dev.verbena.ibverbs.cm.IbverbsListener;
import dev.verbena.ibverbs.queue.IbverbsCompletionQueue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands out a context's completion events and asynchronous events, on the device's thread.
 *
 * <p>C does not free an object while one of its events is unacknowledged. So each event's target is
 * looked up before the acknowledgement, while its address cannot have gone to another.
 */
public final class CardEvents {
  private final IbverbsDevice device;
  private final Handle channel;
  private final long context;
  private final MemorySegment completionEvent = Arena.ofAuto().allocate(JAVA_LONG, 2);
  private final MemorySegment asyncEvent = Arena.ofAuto().allocate(IbvAsyncEvent.SIZE, Long.BYTES);
  private final Map<Long, IntConsumer> subscribers = new ConcurrentHashMap<>();

  /** By the number in each queue's C context, so that waking one allocates nothing. */
  private final List<@Nullable IbverbsCompletionQueue> queues = new ArrayList<>();

  public CardEvents(IbverbsDevice device, Handle channel) {
    this.device = device;
    this.channel = channel;
    context = device.card().context().address();
  }

  public static Handle newCompletionChannel(Card card) {
    long channel =
        Call.IBV_CREATE_COMP_CHANNEL.make("make a completion channel", card.context().address());
    return new Handle(channel, Call.IBV_DESTROY_COMP_CHANNEL::attempt, card.context());
  }

  public Handle completionChannel() {
    return channel;
  }

  public void watch(CardDescriptors descriptors) {
    descriptors.watch(completionDescriptor(), this::takeCompletionEvent);
    descriptors.watch(asyncDescriptor(), this::takeAsyncEvents);
  }

  /** Returns the number to give the queue as its C context. */
  public synchronized int add(IbverbsCompletionQueue queue) {
    int number = queues.indexOf(null);
    if (number < 0) {
      queues.add(queue);
      return queues.size() - 1;
    }
    queues.set(number, queue);
    return number;
  }

  public synchronized void remove(int number) {
    queues.set(number, null);
  }

  /** Has each queue file what the card holds for it. */
  public void collectAll() {
    for (int number = 0; number < queueCount(); number++) {
      IbverbsCompletionQueue queue = queue(number);
      if (queue != null) {
        queue.collect();
      }
    }
  }

  /** Passes on the types of the asynchronous events of a queue of any kind. */
  public void subscribe(Handle queue, IntConsumer subscriber) {
    subscribers.put(queue.address(), subscriber);
  }

  public void unsubscribe(Handle queue) {
    subscribers.remove(queue.address());
  }

  public void takeAsyncEvents() {
    long event = asyncEvent.address();
    int errno;
    while ((errno = Call.IBV_GET_ASYNC_EVENT.attempt(context, event)) == 0) {
      int type = Memory.getInt(event + IbvAsyncEvent.EVENT_TYPE);
      int port = Memory.getInt(event + IbvAsyncEvent.ELEMENT);
      IntConsumer subscriber = subscribers.get(Memory.getLong(event + IbvAsyncEvent.ELEMENT));
      Call.IBV_ACK_ASYNC_EVENT.attempt(event);
      switch (type) {
        case IBV_EVENT_DEVICE_FATAL -> lose();
        case IBV_EVENT_PORT_ACTIVE -> publish(Event.Kind.PORT_UP, port, "came up");
        case IBV_EVENT_PORT_ERR -> publish(Event.Kind.PORT_DOWN, port, "went down");
        case IBV_EVENT_GID_CHANGE, IBV_EVENT_LID_CHANGE -> {
          device.listeners().forEach(IbverbsListener::addNewAddresses);
          publish(Event.Kind.ADDRESS_CHANGED, port, "changed its addresses");
        }
        default -> {
          if (subscriber != null) {
            subscriber.accept(type);
          }
        }
      }
    }
    if (errno == EIO) {
      lose();
    }
  }

  private void takeCompletionEvent() {
    long cqOut = completionEvent.address();
    long numberOut = cqOut + Long.BYTES;
    if (Call.IBV_GET_CQ_EVENT.succeeds(channel.address(), cqOut, numberOut)) {
      IbverbsCompletionQueue queue = queue((int) Memory.getLong(numberOut));
      Call.IBV_ACK_CQ_EVENTS.succeeds(Memory.getLong(cqOut), 1, 0);
      if (queue != null) {
        queue.ready();
      }
    }
  }

  private synchronized @Nullable IbverbsCompletionQueue queue(int number) {
    return queues.get(number);
  }

  private synchronized int queueCount() {
    return queues.size();
  }

  private void lose() {
    // The descriptors of a removed card stay readable for ever.
    device.descriptors().unwatch(asyncDescriptor());
    device.descriptors().unwatch(completionDescriptor());
    device.lose();
  }

  private void publish(Event.Kind kind, int port, String what) {
    device.publish(kind, "Port " + port + " of " + device.card().name() + " " + what);
  }

  private int asyncDescriptor() {
    return Memory.getInt(context + IbvContext.ASYNC_FD);
  }

  private int completionDescriptor() {
    return Memory.getInt(channel.address() + IbvCompChannel.FD);
  }
}
