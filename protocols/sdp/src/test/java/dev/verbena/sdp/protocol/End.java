package dev.verbena.sdp.protocol;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;

/** A protocol whose messages wait until the test delivers them. */
final class End implements Verbs {
  private record Send(long number, int block, ByteBuffer bytes, boolean signalled, long atNs) {}

  private record Receive(int buffer, int block, int offset) {}

  private record Allocation(int block, int size) {}

  final Protocol protocol;
  long nowNs;
  private final Layout layout;
  private final ByteBuffer[] blocks = new ByteBuffer[Layout.BLOCKS];
  private final Queue<Receive> receives = new ArrayDeque<>();
  private final Queue<Send> sends = new ArrayDeque<>();
  private final Queue<Send> delivered = new ArrayDeque<>();
  private final Queue<Send> completions = new ArrayDeque<>();
  private Allocation asked;

  End(Layout layout, Layout peer, long firstNumber) {
    this.layout = layout;
    blocks[0] = ByteBuffer.allocate(layout.size());
    Protocol.postReceives(layout, this);
    protocol = new Protocol(blocks[0], layout, this, peer.hello(), firstNumber);
  }

  boolean isQuiet() {
    return sends.isEmpty() && completions.isEmpty();
  }

  int bytesHeld() {
    return Arrays.stream(blocks).filter(Objects::nonNull).mapToInt(ByteBuffer::capacity).sum();
  }

  /** Writes as a stream does, which first asks for a ring. */
  int write(ByteBuffer source, boolean hasMemory) {
    int size = protocol.sender().ringWanted(source.remaining());
    if (size > 0) {
      answer(new Allocation(protocol.sender().spareBlock(), size), hasMemory);
    }
    return protocol.sender().write(source);
  }

  void answerAllocation(boolean hasMemory) {
    Allocation allocation = asked;
    asked = null;
    if (allocation != null) {
      answer(allocation, hasMemory);
    }
  }

  void deliverTo(End peer) throws Violation {
    Send send = sends.poll();
    if (send != null) {
      peer.take(send.bytes);
      delivered.add(send);
      if (send.signalled) {
        completions.add(send);
      }
    }
  }

  /** Delivers and completes what a path with this delay each way would have by now. */
  void runPath(End peer, long delayNs) throws Violation {
    answerAllocation(true);
    while (!sends.isEmpty() && sends.element().atNs + delayNs <= nowNs) {
      deliverTo(peer);
    }
    while (!completions.isEmpty() && completions.element().atNs + 2 * delayNs <= nowNs) {
      complete();
    }
  }

  void take(ByteBuffer message) throws Violation {
    assertFalse(receives.isEmpty(), "A message found no receive");
    Receive receive = receives.remove();
    blocks[receive.block].put(receive.offset, message, 0, message.limit());
    protocol.received(receive.buffer, message.limit());
    protocol.sender().flush();
  }

  void complete() {
    if (!completions.isEmpty()) {
      long number = completions.remove().number;
      delivered.removeIf(send -> send.number <= number);
      protocol.completed(number);
      protocol.sender().flush();
    }
  }

  private void answer(Allocation allocation, boolean hasMemory) {
    assertNull(blocks[allocation.block]);
    blocks[allocation.block] = hasMemory ? ByteBuffer.allocate(allocation.size) : null;
    protocol.allocated(allocation.block, blocks[allocation.block]);
    protocol.sender().flush();
  }

  @Override
  public void receive(int buffer, int block, int offset, int length) {
    receives.add(new Receive(buffer, block, offset));
    assertTrue(receives.size() <= layout.mostBuffers());
  }

  @Override
  public void send(
      long number, int block, int offset, int length, boolean signalled, boolean batched) {
    sends.add(new Send(number, block, blocks[block].slice(offset, length), signalled, nowNs));
    assertTrue(sends.size() + delivered.size() <= layout.sendDepth());
  }

  @Override
  public void allocate(int block, int size) {
    assertNull(asked);
    asked = new Allocation(block, size);
  }

  @Override
  public void free(int block) {
    assertTrue(receives.stream().noneMatch(receive -> receive.block == block));
    assertTrue(sends.stream().noneMatch(send -> send.block == block));
    assertTrue(delivered.stream().noneMatch(send -> send.block == block));
    blocks[block] = null;
  }

  @Override
  public long nowNs() {
    return nowNs;
  }

  @Override
  public void submit() {}
}
