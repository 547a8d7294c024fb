package dev.verbena.sdp.protocol;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/** A protocol whose messages wait until the test delivers them. */
final class End implements Verbs {
  private record Send(long number, int offset, int length, boolean signalled) {}

  final Layout layout;
  final ByteBuffer memory;
  final Protocol protocol;
  private final Queue<Integer> receives = new ArrayDeque<>();
  private final Queue<Send> sends = new ArrayDeque<>();
  private final Queue<Long> completions = new ArrayDeque<>();

  End(Layout layout, Layout peer, long firstNumber) {
    this.layout = layout;
    memory = ByteBuffer.allocate(layout.size());
    Protocol.postReceives(layout, this);
    protocol = new Protocol(memory, layout, this, peer.hello(), firstNumber);
  }

  boolean isQuiet() {
    return sends.isEmpty() && completions.isEmpty();
  }

  void deliverTo(End peer) throws Violation {
    Send send = sends.poll();
    if (send != null) {
      peer.take(memory.slice(send.offset, send.length));
      if (send.signalled) {
        completions.add(send.number);
      }
    }
  }

  void take(ByteBuffer message) throws Violation {
    assertFalse(receives.isEmpty(), "A message found no receive");
    int buffer = receives.remove();
    memory.put(layout.buffer(buffer), message, 0, message.limit());
    protocol.received(buffer, message.limit());
    protocol.sender().flush();
  }

  void complete() {
    if (!completions.isEmpty()) {
      protocol.completed(completions.remove());
      protocol.sender().flush();
    }
  }

  @Override
  public void receive(int buffer, int offset, int length) {
    receives.add(buffer);
  }

  @Override
  public void send(long number, int offset, int length, boolean signalled, boolean batched) {
    sends.add(new Send(number, offset, length, signalled));
    assertTrue(sends.size() <= Layout.DEPTH);
  }

  @Override
  public void submit() {}
}
