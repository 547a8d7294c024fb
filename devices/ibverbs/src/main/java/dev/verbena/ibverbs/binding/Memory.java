package dev.verbena.ibverbs.binding;

import static dev.verbena.linux.AddressSpace.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.verbena.core.Gid;
import dev.verbena.linux.SocketAddresses;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/**
 * Native memory by address. Nothing is checked, so whoever uses an address must keep its memory
 * alive; in return an access compiles to one instruction, and a pointer is no object.
 */
public final class Memory {

  public static final int GID_BYTES = 16;

  private Memory() {}

  public static long getLong(long address) {
    return ALL.get(JAVA_LONG_UNALIGNED, address);
  }

  public static int getInt(long address) {
    return ALL.get(JAVA_INT_UNALIGNED, address);
  }

  public static short getShort(long address) {
    return ALL.get(JAVA_SHORT_UNALIGNED, address);
  }

  public static int getUnsignedByte(long address) {
    return Byte.toUnsignedInt(ALL.get(JAVA_BYTE, address));
  }

  public static byte[] getBytes(long address, int length) {
    return ALL.asSlice(address, length).toArray(JAVA_BYTE);
  }

  public static Gid getGid(long address) {
    return new Gid(
        Long.reverseBytes(getLong(address)), Long.reverseBytes(getLong(address + Long.BYTES)));
  }

  public static void putGid(long address, Gid gid) {
    putLong(address, Long.reverseBytes(gid.high()));
    putLong(address + Long.BYTES, Long.reverseBytes(gid.low()));
  }

  public static InetSocketAddress getSocketAddress(long address) {
    return SocketAddresses.read(ALL.asSlice(address, SocketAddresses.BYTES));
  }

  public static String getString(long address) {
    return ALL.getString(address);
  }

  public static void putLong(long address, long value) {
    ALL.set(JAVA_LONG_UNALIGNED, address, value);
  }

  public static void putInt(long address, int value) {
    ALL.set(JAVA_INT_UNALIGNED, address, value);
  }

  public static void putShort(long address, short value) {
    ALL.set(JAVA_SHORT_UNALIGNED, address, value);
  }

  public static void copy(long from, long to, long length) {
    put(to, ALL, from, length);
  }

  public static void putByte(long address, int value) {
    ALL.set(JAVA_BYTE, address, (byte) value);
  }

  public static void put(long address, MemorySegment source, long offset, long length) {
    MemorySegment.copy(source, offset, ALL, address, length);
  }
}
