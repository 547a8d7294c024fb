package dev.verbena.cli.rds;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.verbena.cli.support.Json;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.RdsSocket;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/**
 * What the active end of {@code rds-stress} tells the passive one, in rds-tools' packed big-endian
 * record. Task N of each end has the Nth port after {@code port}, and loads all of the peer's.
 *
 * @param seconds how long the active end runs; 0 is until it is stopped
 * @param mode which RDMA operations a request asks for: 0 in turn, 1 reads, 2 writes
 * @param buffers how many times {@code rdma} bytes one operation moves
 */
record Stress(
    int depth,
    int request,
    int answer,
    int rdma,
    int port,
    int tasks,
    long seconds,
    Set<Flag> flags,
    int mode,
    int buffers,
    int alignment,
    Later later) {

  /** The switches, in the order of their bytes. */
  enum Flag {
    SUMMARY_ONLY,
    REAL_TIME,
    TRACE,
    VERIFY,
    SHOW_PARAMS,
    SHOW_PERFDATA,
    CONGESTION_MONITOR,
    USE_ONCE,
    GET_MR,
    FENCE,
    CACHE_MRS,
    KEY_O_METER,
    SUPPRESS_WARNINGS,
    ONE_WAY
  }

  /** How a task sends its requests. */
  enum Pace {
    /** Each answer makes room for the next request. */
    STEADY,
    /** It fills its queues, and waits for all the answers. */
    BURSTS,
    /** It also waits until the other tasks of its end have all theirs. */
    BURSTS_TOGETHER
  }

  /** What the record's first form lacks. The pace is in none, and follows as JSON. */
  record Later(int typeOfService, boolean async, Pace pace) {
    static final Later NONE = new Later(0, false, Pace.STEADY);
  }

  /** A plan as it was read, and whether the active end goes on with JSON. */
  record Proposal(Stress stress, boolean hasJson) {}

  static final int READS = 1;
  static final int WRITES = 2;

  /** The first form of the record, which every release takes, and all that IPv4 needs. */
  private static final int PLAIN_BYTES = 59;

  /** The later forms put a version first, and a type of service and the async switch last. */
  private static final int VERSION_BYTES = 16;

  private static final int TRAILER_BYTES = 2;

  /** On IPv6 two addresses and a scope follow. */
  private static final int IPV6_BYTES = 36;

  /** rds-tools takes a later form only with its own version, and all of 2.3 has this one. */
  private static final String VERSION = "2.3.0";

  /** It follows the version, after three zeros. */
  private static final String JSON_MARK = VERSION + "\0\0\0json";

  private static final int MOST_TASKS = 64;
  private static final long MOST_MAPPED_BYTES = 512L << 20;
  private static final long MOST_REQUESTS = 1 << 20;

  Stress {
    int most = RdsSocket.MAX_MESSAGE;
    UsageException.require(tasks >= 1 && tasks <= MOST_TASKS, "-t must be 1 to " + MOST_TASKS);
    UsageException.require(depth >= 1 && depth <= 1024, "-d must be 1 to 1024");
    UsageException.require(
        port >= 1 && port + tasks <= 65535, "-p must be 1 to 65535 less the number of tasks");
    UsageException.require(
        Math.min(request, answer) >= StressHeader.IPV4_BYTES && Math.max(request, answer) <= most,
        "-q and -a must be " + StressHeader.IPV4_BYTES + " bytes to 1 MiB");
    UsageException.require(mode >= 0 && mode <= WRITES, "-M must be 0, 1 or 2");
    UsageException.require(buffers >= 1 && buffers <= 512, "-I must be 1 to 512");
    UsageException.require(
        rdma >= 0 && (long) rdma * buffers <= most, "-D times -I must be 0 to 1 MiB");
    long requests = (long) tasks * tasks * depth;
    UsageException.require(
        requests <= MOST_REQUESTS && 2 * requests * rdma * buffers <= MOST_MAPPED_BYTES,
        "Each task loads each of the peer's, and %d requests in flight take too much memory; lower -t, -d or -D"
            .formatted(requests));
    flags = Set.copyOf(flags);
  }

  /** Reads any form. The peer's word for the two addresses is ignored: the connection has them. */
  static Proposal read(DataInputStream in, boolean ipv6) throws IOException {
    byte[] all = new byte[VERSION_BYTES + PLAIN_BYTES + TRAILER_BYTES + (ipv6 ? IPV6_BYTES : 0)];
    in.readFully(all, 0, PLAIN_BYTES);
    // A version starts with a digit, and a depth with a zero.
    boolean versioned = all[0] != 0;
    if (versioned) {
      in.readFully(all, PLAIN_BYTES, all.length - PLAIN_BYTES);
    }
    ByteBuffer bytes = ByteBuffer.wrap(all).position(versioned ? VERSION_BYTES : 0);
    int depth = bytes.getInt();
    int request = bytes.getInt();
    int answer = bytes.getInt();
    int rdma = bytes.getInt();
    bytes.position(bytes.position() + 2 * Integer.BYTES);
    int port = bytes.getChar();
    int tasks = bytes.getChar();
    long seconds = Integer.toUnsignedLong(bytes.getInt());
    Set<Flag> flags = EnumSet.noneOf(Flag.class);
    for (Flag flag : Flag.values()) {
      if (bytes.get() != 0) {
        flags.add(flag);
      }
    }
    int mode = bytes.get();
    int buffers = bytes.getInt();
    int alignment = bytes.getInt();
    int trailer = VERSION_BYTES + PLAIN_BYTES;
    Later later = new Later(Byte.toUnsignedInt(all[trailer]), all[trailer + 1] != 0, Pace.STEADY);
    return new Proposal(
        new Stress(
            depth, request, answer, rdma, port, tasks, seconds, flags, mode, buffers, alignment,
            later),
        new String(all, 0, JSON_MARK.length(), US_ASCII).equals(JSON_MARK));
  }

  byte[] toBytes(InetAddress own, InetAddress peer) {
    boolean ipv6 = own instanceof Inet6Address;
    boolean versioned = ipv6 || !later.equals(Later.NONE);
    ByteBuffer bytes =
        ByteBuffer.allocate(
            PLAIN_BYTES
                + (versioned ? VERSION_BYTES + TRAILER_BYTES : 0)
                + (ipv6 ? IPV6_BYTES : 0));
    if (versioned) {
      bytes.put(
          Arrays.copyOf((needsJson() ? JSON_MARK : VERSION).getBytes(US_ASCII), VERSION_BYTES));
    }
    bytes.putInt(depth).putInt(request).putInt(answer).putInt(rdma);
    if (ipv6) {
      bytes.putLong(0);
    } else {
      bytes.put(peer.getAddress()).put(own.getAddress());
    }
    bytes.putChar((char) port).putChar((char) tasks).putInt((int) seconds);
    for (Flag flag : Flag.values()) {
      bytes.put((byte) (has(flag) ? 1 : 0));
    }
    // The retries of the connection that is already made come last.
    bytes.put((byte) mode).putInt(buffers).putInt(alignment).putInt(0);
    if (versioned) {
      bytes.put((byte) later.typeOfService).put((byte) (later.async ? 1 : 0));
    }
    if (ipv6) {
      bytes.put(peer.getAddress()).put(own.getAddress());
    }
    return bytes.array();
  }

  boolean needsJson() {
    return later.pace != Pace.STEADY;
  }

  /** Returns the pace, and this end's address, which rds-tools' passive end takes from here. */
  Json toJson(InetAddress own) {
    Json json =
        new Json()
            .put("always_bursty", later.pace == Pace.STEADY ? 0 : 1)
            .put("sync_always_bursty", later.pace == Pace.BURSTS_TOGETHER ? 1 : 0);
    return own instanceof Inet6Address
        ? json.put("receive_addr6", own.getHostAddress().split("%", -1)[0])
        : json.put("receive_addr", ByteBuffer.wrap(own.getAddress()).getInt());
  }

  /** Returns this plan with the pace that the active end's JSON asks for. */
  Stress with(Json json) throws IOException {
    Pace pace =
        json.get("sync_always_bursty", Number.class).intValue() != 0
            ? Pace.BURSTS_TOGETHER
            : json.get("always_bursty", Number.class).intValue() != 0 ? Pace.BURSTS : Pace.STEADY;
    return new Stress(
        depth,
        request,
        answer,
        rdma,
        port,
        tasks,
        seconds,
        flags,
        mode,
        buffers,
        alignment,
        new Later(later.typeOfService, later.async, pace));
  }

  boolean has(Flag flag) {
    return flags.contains(flag);
  }

  /** Returns the bytes that one RDMA operation moves. */
  int transfer() {
    return rdma * buffers;
  }
}
