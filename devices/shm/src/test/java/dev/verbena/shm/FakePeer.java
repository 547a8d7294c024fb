package dev.verbena.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A client that speaks the setup by hand, and can then write what no correct peer would. */
final class FakePeer implements AutoCloseable {
  final int socket = LocalSocket.open();
  final SendArea area;
  final RingWriter ring;

  private final int file = SendArea.createFile(1);
  private final InetSocketAddress address;

  FakePeer(InetSocketAddress address) {
    this.address = address;
    area = SendArea.map(file);
    ring = new RingWriter(area);
    String name =
        Rendezvous.name(
            address.getAddress(), address.getPort(), ConnectionOptions.IP_SERVICE_PREFIX);
    Errno.check(LocalSocket.connect(socket, name), "connect");
  }

  ByteBuffer greeting() {
    return new Greeting(Control.REQUEST, false, 0, address, address, ByteBuffer.allocate(0))
        .toBytes();
  }

  void greet() {
    send(greeting(), file);
  }

  void send(ByteBuffer bytes, int descriptor) {
    Control.own().send(socket, bytes, descriptor);
  }

  /** Publishes a record with the long header; {@code body} fills its body. */
  void post(
      int kind,
      int length,
      long address,
      int key,
      int total,
      int position,
      Consumer<MemorySegment> body) {
    int size = Records.size(kind, Math.min(length, 256));
    long at = ring.claim(size + Records.BODY);
    area.memory.set(JAVA_LONG, at + Records.ADDRESS, address);
    area.memory.set(JAVA_INT, at + Records.KEY, key);
    area.memory.set(JAVA_INT, at + Records.TOTAL, total);
    area.memory.set(JAVA_INT, at + Records.POSITION, position);
    body.accept(area.memory.asSlice(at + Records.BODY));
    ring.append(at, (long) length << 16 | kind, size);
    ring.publish();
    LocalSocket.nudge(socket);
  }

  /** Returns whether the other end hangs up, having sent nothing, within a generous time. */
  boolean isDroppedInSilence() throws InterruptedException {
    for (int waits = 0; waits < 4000; waits++) {
      int kind = Control.own().receive(socket);
      if (kind != Control.NOTHING) {
        return kind == Control.HUNG_UP;
      }
      Thread.sleep(5);
    }
    return false;
  }

  @Override
  public void close() {
    Descriptors.close(socket);
    Descriptors.close(file);
    area.unmap();
  }
}
