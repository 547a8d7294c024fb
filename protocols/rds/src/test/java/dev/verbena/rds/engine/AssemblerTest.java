package dev.verbena.rds.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.RdmaException;
import dev.verbena.harness.Fuzzer;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public final class AssemblerTest {
  private static final class Quiet implements Ports.Host, Port.Owner, Link {
    @Override
    public void mapChanged() {}

    @Override
    public void resume() {}

    @Override
    public void changed() {}

    @Override
    public void used(int key) {}

    @Override
    public int write(Header header, ByteRing ring, long position, int offset) {
      return header.length() - offset;
    }

    @Override
    public boolean start(Transfer transfer) {
      return false;
    }

    @Override
    public void fence() {}

    @Override
    public void flush() {}

    @Override
    public boolean carriesAcknowledgements() {
      return false;
    }
  }

  private static final Quiet QUIET = new Quiet();
  private static final Ports PORTS = new Ports(QUIET);

  @Test
  void aStreamCutAtEveryByteGivesTheSameMessages() {
    byte[] stream = frames();
    for (int cut = 0; cut <= stream.length; cut++) {
      Port port = PORTS.bind(7, 1 << 20, QUIET);
      Assembler assembler = assembler(PORTS);
      ByteBuffer bytes = ByteBuffer.wrap(stream).limit(cut);
      assembler.stream(bytes);
      assembler.stream(bytes.limit(stream.length));
      assertEquals(2, port.messages());
      assertEquals(0x1122334455667788L, port.read(ByteBuffer.allocate(0), false).cookie);
      assertEquals(20, port.read(ByteBuffer.allocate(0), false).length);
    }
  }

  /** The tests' heap is capped, so this fails if the queue takes much more than it holds. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1000, Header.MAX_LENGTH})
  void aSenderThatIgnoresCongestionIsStoppedUntilThePortIsRead(int length) {
    Ports ports = new Ports(QUIET);
    Port port = ports.bind(7, 1 << 20, QUIET);
    Assembler assembler = assembler(ports);
    ByteBuffer frame = ByteBuffer.allocate(Header.BYTES + length);
    Header header = new Header();
    long sequence = 0;
    do {
      header.set(++sequence, length, 5, 7, 0);
      header.write(frame.clear(), 0, 0);
    } while (assembler.stream(frame));
    assertEquals((65 << 20) / (length + Port.OVERHEAD) + 1, port.messages());
    port.read(ByteBuffer.allocate(0), false);
    assertTrue(assembler.stream(frame));
    assertEquals(0, frame.remaining());
  }

  @ParameterizedTest
  @ValueSource(ints = {Header.MAX_LENGTH + 1, Integer.MAX_VALUE, -1})
  void aLengthPastTheLimitIsRefusedAtTheHeader(int length) {
    ByteBuffer frame = ByteBuffer.wrap(frames(), 0, Header.BYTES);
    frame.putInt(16, length).putShort(30, (short) 0);
    String refusal =
        assertThrows(RdmaException.class, () -> assembler(PORTS).stream(frame)).getMessage();
    assertTrue(refusal.contains(Integer.toUnsignedString(length)), refusal);
  }

  @Test
  void noInputThrowsAnythingButAViolation() throws Exception {
    byte[] unchecked = frames();
    // A checksum of 0 is not checked, which lets the fuzzer past it.
    for (int at : new int[] {0, 58, 126}) {
      ByteBuffer.wrap(unchecked).putShort(at + 30, (short) 0);
    }
    Fuzzer.run(AssemblerTest.class, 20_000, 120, List.of(frames(), unchecked));
  }

  public static void fuzzerTestOneInput(byte[] input) {
    Port port = PORTS.bind(7, 1 << 20, QUIET);
    try {
      if (input.length % 2 == 0) {
        assembler(PORTS).stream(ByteBuffer.wrap(input));
      } else {
        Assembler assembler = assembler(PORTS);
        for (int at = 0; at < input.length; at += 58) {
          assembler.fragment(ByteBuffer.wrap(input), at, Math.min(58, input.length - at));
        }
      }
    } catch (RdmaException refused) {
      assertEquals(RdmaException.Reason.PROTOCOL_ERROR, refused.reason());
    }
    assertTrue(port.queuedBytes() - (long) port.messages() * Port.OVERHEAD <= input.length);
  }

  private static Assembler assembler(Ports ports) {
    Session session = new Session(ports, InetAddress.getLoopbackAddress(), 1 << 20, 1, 1);
    session.linkUp(QUIET);
    return new Assembler(session);
  }

  /** A message with a cookie, one without, and a ping. */
  private static byte[] frames() {
    ByteBuffer bytes = ByteBuffer.allocate(3 * Header.BYTES + 30);
    Header header = new Header();
    header.set(1, 10, 5, 7, Header.ACK_REQUIRED);
    header.extend(Header.COOKIE, 0x1122334455667788L);
    header.write(bytes, 0, 0);
    header.set(2, 20, 5, 7, 0);
    header.write(bytes, 58, 0);
    header.set(3, 0, 5, 0, 0);
    header.write(bytes, 126, 0);
    return bytes.array();
  }
}
