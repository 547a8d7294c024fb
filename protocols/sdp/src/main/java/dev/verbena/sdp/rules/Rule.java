package dev.verbena.sdp.rules;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One line of a rules file.
 *
 * @param program matches the names of the programs that it is for
 * @param networks where it applies; everywhere if there are none
 */
record Rule(
    Route route,
    boolean listens,
    Pattern program,
    List<Network> networks,
    int lowPort,
    int highPort) {

  /** The addresses that share their first bits with one. */
  record Network(InetAddress address, int bits) {
    boolean contains(InetAddress other) {
      byte[] mine = address.getAddress();
      byte[] theirs = other.getAddress();
      if (mine.length != theirs.length) {
        // Java binds the wildcard of either family to both.
        return address.isAnyLocalAddress() && other.isAnyLocalAddress();
      }
      BigInteger difference = new BigInteger(1, mine).xor(new BigInteger(1, theirs));
      return difference.bitLength() <= Byte.SIZE * mine.length - bits;
    }
  }

  boolean covers(InetSocketAddress address) {
    return address.getPort() >= lowPort
        && address.getPort() <= highPort
        && (networks.isEmpty()
            || networks.stream().anyMatch(each -> each.contains(address.getAddress())));
  }
}
