package dev.verbena.core.spi;

import dev.verbena.core.Capability;
import dev.verbena.core.Counter;
import dev.verbena.core.Limit;
import dev.verbena.core.Operation;
import dev.verbena.core.Region;
import dev.verbena.core.Work;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Fills a queue pair's one {@link SendRequest}, checks it, counts it and posts it. */
final class WorkBuilder implements Work {
  private final AbstractQueuePair owner;
  private final AbstractDevice device;
  private final AbstractDomain domain;
  private final Counters counters;
  private final SendRequest request;
  private final SendBurst burst;
  private final long maxMessage;
  private final int maxInline;
  private final long maxReadPieces;
  private final boolean atomics;
  private final boolean immediates;

  WorkBuilder(AbstractQueuePair owner, ConnectionSetup setup, Counters counters) {
    this.owner = owner;
    this.counters = counters;
    device = setup.device();
    domain = setup.domain();
    request = new SendRequest(setup.options().maxPieces());
    burst = new SendBurst(request);
    maxMessage = device.limit(Limit.MESSAGE_SIZE);
    maxInline = setup.options().maxInline();
    maxReadPieces = device.limit(Limit.READ_PIECES);
    atomics = device.supports(Capability.ATOMICS);
    immediates = device.supports(Capability.IMMEDIATE_DATA);
  }

  long length() {
    return request.length;
  }

  Work begin(long id) {
    request.id = id;
    request.flags = 0;
    request.length = 0;
    request.pieces.clear();
    return this;
  }

  @Override
  public Work data(Region region, long offset, long length) {
    if (request.has(SendRequest.INLINE)) {
      throw mixedData();
    }
    request.pieces.addChecked(domain, region, offset, length);
    request.length += length;
    return this;
  }

  @Override
  public Work inline(MemorySegment memory, long offset, long length) {
    Objects.checkFromIndexSize(offset, length, memory.byteSize());
    if (request.has(SendRequest.INLINE) || request.pieces.count() != 0) {
      throw mixedData();
    }
    if (length > maxInline) {
      throw tooMuchInline(length);
    }
    if (request.inlineMemory != memory) {
      request.inlineMemory = memory;
    }
    request.inlineOffset = offset;
    request.length = length;
    return flag(SendRequest.INLINE);
  }

  @Override
  public Work unsignalled() {
    return flag(SendRequest.UNSIGNALLED);
  }

  @Override
  public Work fenced() {
    return flag(SendRequest.FENCED);
  }

  @Override
  public Work solicited() {
    return flag(SendRequest.SOLICITED);
  }

  @Override
  public Work batched() {
    return flag(SendRequest.BATCHED);
  }

  @Override
  public boolean send() {
    return post(Operation.SEND) && counted(Counter.SENDS, Counter.BYTES_SENT);
  }

  @Override
  public int sendBurst(int count, long stride) {
    if (request.has(SendRequest.INLINE)) {
      long end = request.inlineOffset + request.length;
      Pieces.checkBurst(count, stride, request.inlineMemory.byteSize() - end);
    } else {
      request.pieces.checkBurst(count, stride);
    }
    prepare(Operation.SEND);
    if (count == 0) {
      return 0;
    }
    burst.begin(count, stride);
    int posted = ((AbstractConnection) owner).postSends(burst);
    counters.add(Counter.SENDS, posted);
    counters.add(Counter.BYTES_SENT, posted * request.length);
    if (posted < count) {
      counters.add(Counter.SEND_QUEUE_FULL, 1);
    }
    return posted;
  }

  @Override
  public boolean sendWithImmediate(int immediate) {
    immediate(immediate);
    return send();
  }

  @Override
  public boolean sendWithInvalidate(int key) {
    request.tag = key;
    return flag(SendRequest.INVALIDATE).send();
  }

  @Override
  public boolean write(long address, int key) {
    aim(address, key);
    return post(Operation.WRITE) && counted(Counter.WRITES, Counter.BYTES_WRITTEN);
  }

  @Override
  public boolean writeWithImmediate(long address, int key, int immediate) {
    immediate(immediate);
    return write(address, key);
  }

  @Override
  public boolean read(long address, int key) {
    checkDestination();
    if (request.pieces.count() > maxReadPieces) {
      device.checkRange(Limit.READ_PIECES, 0, request.pieces.count(), "A read's number of pieces");
    }
    aim(address, key);
    return post(Operation.READ) && counted(Counter.READS, Counter.BYTES_READ);
  }

  @Override
  public boolean compareAndSwap(long address, int key, long expected, long update) {
    request.expected = expected;
    return atomic(Operation.COMPARE_AND_SWAP, address, key, update);
  }

  @Override
  public boolean fetchAndAdd(long address, int key, long addend) {
    return atomic(Operation.FETCH_AND_ADD, address, key, addend);
  }

  private boolean atomic(Operation operation, long address, int key, long operand) {
    if (!atomics) {
      device.require(Capability.ATOMICS);
    }
    checkDestination();
    if (request.pieces.count() != 1 || request.length != Long.BYTES) {
      throw new IllegalArgumentException(
          "An atomic needs one piece of 8 bytes as its data, for the value that it finds");
    }
    aim(address, key);
    request.operand = operand;
    if (!post(operation)) {
      return false;
    }
    counters.add(Counter.ATOMICS, 1);
    return true;
  }

  private void prepare(Operation operation) {
    owner.checkCanSend();
    if (request.length > maxMessage) {
      device.checkRange(Limit.MESSAGE_SIZE, 0, request.length, "The request's length");
    }
    if (request.operation != operation) {
      request.operation = operation;
    }
  }

  private boolean post(Operation operation) {
    prepare(operation);
    if (owner.postSend(request)) {
      return true;
    }
    counters.add(Counter.SEND_QUEUE_FULL, 1);
    return false;
  }

  private boolean counted(Counter requests, Counter bytes) {
    counters.add(requests, 1);
    counters.add(bytes, request.length);
    return true;
  }

  private Work flag(int flag) {
    request.flags |= flag;
    return this;
  }

  private void aim(long address, int key) {
    request.remoteAddress = address;
    request.remoteKey = key;
  }

  private void immediate(int immediate) {
    if (!immediates) {
      device.require(Capability.IMMEDIATE_DATA);
    }
    request.tag = immediate;
    flag(SendRequest.IMMEDIATE);
  }

  private void checkDestination() {
    if (request.has(SendRequest.INLINE)) {
      throw new IllegalArgumentException("Only sends and writes can be inline");
    }
    for (int i = 0; i < request.pieces.count(); i++) {
      if (request.pieces.region(i).isReadOnly()) {
        throw Pieces.readOnly();
      }
    }
  }

  private static IllegalArgumentException mixedData() {
    return new IllegalArgumentException("Inline data must be a request's only data");
  }

  private IllegalArgumentException tooMuchInline(long length) {
    return new IllegalArgumentException(
        "%d bytes are too many to go inline, where maxInline is %d; raise it or use a region"
            .formatted(length, maxInline));
  }
}
