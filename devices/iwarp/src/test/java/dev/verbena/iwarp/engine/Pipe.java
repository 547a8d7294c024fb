package dev.verbena.iwarp.engine;

import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** A wire in memory, which moves only as many bytes as the test allows. */
final class Pipe implements ByteStream {
  final Queue<Byte> in;
  final Queue<Byte> out;
  IntSupplier allowance = () -> Integer.MAX_VALUE;

  Pipe(Queue<Byte> in, Queue<Byte> out) {
    this.in = in;
    this.out = out;
  }

  @Override
  public int read(ByteBuffer buffer) {
    return (int) read(new ByteBuffer[] {buffer}, 1);
  }

  @Override
  public long read(ByteBuffer[] buffers, int count) {
    return move(
        buffers,
        count,
        Math.min(in.size(), allowance.getAsInt()),
        buffer -> buffer.put(in.remove()));
  }

  @Override
  public int write(ByteBuffer buffer) {
    return (int) write(new ByteBuffer[] {buffer}, 1);
  }

  @Override
  public long write(ByteBuffer[] buffers, int count) {
    return move(buffers, count, allowance.getAsInt(), buffer -> out.add(buffer.get()));
  }

  private static int move(ByteBuffer[] buffers, int count, int most, Consumer<ByteBuffer> oneByte) {
    int moved = 0;
    for (int i = 0; i < count; i++) {
      for (; moved < most && buffers[i].hasRemaining(); moved++) {
        oneByte.accept(buffers[i]);
      }
    }
    return moved;
  }
}
