package dev.verbena.linux;

import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Looks TCP connections up in this network namespace, with sock_diag(7). For one thread. */
public final class TcpTable {
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int AF_NETLINK = 16;
  private static final int SOCK_DGRAM = 2;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final short NLM_F_REQUEST = 1;
  private static final byte IPPROTO_TCP = 6;
  private static final byte TCP_LISTEN = 10;
  private static final int REQUEST_BYTES = 72;

  // Offsets in the answer: a struct nlmsghdr, and a struct inet_diag_msg or an error number.
  private static final int TYPE = 4;
  private static final int ERROR = 16;
  private static final int STATE = 17;
  private static final int INODE = 84;

  private final ByteBuffer message = ByteBuffer.allocateDirect(1024).order(ByteOrder.nativeOrder());
  private final long address = MemorySegment.ofBuffer(message).address();

  /**
   * Returns the inode number of the socket that has these two addresses. It is 0 if there is none,
   * or if no process has accepted it yet.
   */
  public long inode(InetSocketAddress own, InetSocketAddress peer) {
    int flags = SOCK_DGRAM | Descriptors.CLOEXEC | Descriptors.NONBLOCK;
    long made = Syscall.SOCKET.call(AF_NETLINK, flags, NETLINK_SOCK_DIAG);
    int netlink = (int) Errno.check(made, "open a sock_diag socket");
    try {
      putRequest(own, peer);
      Errno.check(Syscall.WRITE.call(netlink, address, REQUEST_BYTES), "ask sock_diag");
      // The kernel has answered by the time that the write returns.
      long length =
          Errno.check(Syscall.READ.call(netlink, address, message.capacity()), "read sock_diag");
      if (message.getShort(TYPE) != SOCK_DIAG_BY_FAMILY || length < INODE + Integer.BYTES) {
        if (message.getInt(ERROR) != -Errno.ENOENT) {
          Errno.check(message.getInt(ERROR), "look a connection up with sock_diag");
        }
        return 0;
      }
      return message.get(STATE) == TCP_LISTEN ? 0 : Integer.toUnsignedLong(message.getInt(INODE));
    } finally {
      Descriptors.close(netlink);
    }
  }

  /** A struct nlmsghdr and a struct inet_diag_req_v2, for any state, interface and cookie. */
  private void putRequest(InetSocketAddress own, InetSocketAddress peer) {
    byte[] source = own.getAddress().getAddress();
    byte[] destination = peer.getAddress().getAddress();
    message.clear().putInt(REQUEST_BYTES).putShort(SOCK_DIAG_BY_FAMILY).putShort(NLM_F_REQUEST);
    message.putLong(0).put((byte) (source.length == 4 ? AF_INET : AF_INET6)).put(IPPROTO_TCP);
    message.putShort((short) 0).putInt(-1);
    message.put((byte) (own.getPort() >> 8)).put((byte) own.getPort());
    message.put((byte) (peer.getPort() >> 8)).put((byte) peer.getPort());
    message.put(source).put(new byte[16 - source.length]);
    message.put(destination).put(new byte[16 - destination.length]);
    message.putInt(0).putLong(-1);
  }
}
