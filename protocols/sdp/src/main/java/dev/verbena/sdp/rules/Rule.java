package dev.verbena.sdp.rules;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * One line of a rules file.
 *
 * @param program a {@link Glob} for the names of the programs that it is for
 * @param networks where it applies; everywhere if there are none
 */
record Rule(
    Route route, Kind kind, String program, List<Network> networks, int lowPort, int highPort) {

  /** Which sockets a rule is for, and which of their addresses it looks at. */
  enum Kind {
    /** The JDK's: any socket that binds, a client too, by its local address. */
    BIND,
    /** The JDK's: a client that has not bound, by its peer. */
    CONNECT,
    /** libsdp's: a listener, by its local address. */
    SERVER,
    /** libsdp's: any client, by its peer. */
    CLIENT
  }

  /** The addresses that share their first bits with one. */
  record Network(InetAddress address, int bits) {
    boolean contains(InetAddress other) {
      byte[] mine = address.getAddress();
      byte[] theirs = other.getAddress();
      if (mine.length != theirs.length) {
        // Java binds the wildcard of either family to both.
        return address.isAnyLocalAddress() && other.isAnyLocalAddress();
      }
      for (int i = 0, left = bits; left > 0; i++, left -= Byte.SIZE) {
        if (((mine[i] ^ theirs[i]) & 0xff) >>> Math.max(0, Byte.SIZE - left) != 0) {
          return false;
        }
      }
      return true;
    }
  }

  boolean covers(InetSocketAddress address) {
    if (address.isUnresolved() || address.getPort() < lowPort || address.getPort() > highPort) {
      return false;
    }
    for (Network network : networks) {
      if (network.contains(address.getAddress())) {
        return true;
      }
    }
    return networks.isEmpty();
  }
}
