package dev.verbena.cli.rds;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** The offsets in the packed big-endian header that starts each message of {@code rds-stress}. */
final class StressHeader {
  static final int SEQUENCE = 0;
  static final int INDEX = 16;
  static final int OPERATION = 18;

  /** An answer repeats its request's bytes from here to {@link #RETRY}. */
  static final int RDMA_OPERATION = 19;

  static final int RDMA_OFFSET = 28;
  static final int RDMA_PATTERN = 36;
  static final int RDMA_COOKIE = 44;
  static final int RDMA_SIZE = 52;
  static final int RDMA_BUFFERS = 56;
  static final int RETRY = 60;
  static final int RDMA_BYTES = RETRY - RDMA_OPERATION;

  static final byte REQUEST = 1;
  static final byte ANSWER = 2;

  /** What a request asks its receiver to do to the sender's memory. */
  static final byte READ = 1;

  static final byte WRITE = 2;

  static final int IPV4_BYTES = 63;

  private static final int IPV6_BYTES = 96;
  private static final int IPV4_ADDRESSES = 4;
  private static final int PORTS = 12;
  private static final int IPV6_ADDRESSES = 64;

  private StressHeader() {}

  static int bytes(InetAddress address) {
    return address instanceof Inet6Address ? IPV6_BYTES : IPV4_BYTES;
  }

  /** Returns a header with the two ends' addresses and ports, and nothing else. */
  static byte[] between(InetSocketAddress from, InetSocketAddress to) {
    ByteBuffer header = ByteBuffer.allocate(bytes(from.getAddress()));
    header.putChar(PORTS, (char) from.getPort()).putChar(PORTS + 2, (char) to.getPort());
    return header
        .position(header.capacity() == IPV6_BYTES ? IPV6_ADDRESSES : IPV4_ADDRESSES)
        .put(from.getAddress().getAddress())
        .put(to.getAddress().getAddress())
        .array();
  }

  /** Returns whether a message names the same two ends as a header from {@link #between}. */
  static boolean hasEnds(ByteBuffer message, byte[] ends) {
    int difference = 0;
    for (int i = IPV4_ADDRESSES; i < INDEX; i++) {
      difference |= message.get(i) ^ ends[i];
    }
    for (int i = IPV6_ADDRESSES; i < ends.length; i++) {
      difference |= message.get(i) ^ ends[i];
    }
    return difference == 0;
  }

  /** Fills a message after its header with the bytes that {@code -v} checks. */
  static ByteBuffer withBody(ByteBuffer message, int headerBytes) {
    for (int i = 0, next = 11; headerBytes + i < message.capacity(); i++) {
      message.put(headerBytes + i, (byte) next);
      next = 41 * (next + 3) + ((i + 1) >> 8);
    }
    return message;
  }
}
