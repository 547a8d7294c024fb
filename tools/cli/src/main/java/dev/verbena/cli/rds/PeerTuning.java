package dev.verbena.cli.rds;

import dev.verbena.cli.rds.Stress.Flag;
import dev.verbena.cli.support.UsageException;
import java.util.Set;
import picocli.CommandLine.Option;

/**
 * The flags of {@code rds-stress} that tune the kernel's sockets. They go to the passive end, and
 * matter only if that is rds-tools'. This end maps each buffer once, and fences every read.
 */
final class PeerTuning {
  @Option(
      names = {"-R", "--rtprio"},
      description = "An rds-tools peer reports at real-time priority.")
  boolean realTime;

  @Option(
      names = "--use-cong-monitor",
      paramLabel = "0|1",
      description = "An rds-tools peer monitors congestion. The default is 1.")
  int congestionMonitor = 1;

  @Option(
      names = "--rdma-use-once",
      paramLabel = "0|1",
      description = "An rds-tools peer maps buffers for one use.")
  int useOnce;

  @Option(
      names = "--rdma-use-get-mr",
      paramLabel = "0|1",
      description = "An rds-tools peer maps buffers before it sends.")
  int getMr;

  @Option(
      names = "--rdma-use-fence",
      paramLabel = "0|1",
      description = "An rds-tools peer fences reads. The default is 1.")
  int fence = 1;

  @Option(
      names = "--rdma-use-notify",
      paramLabel = "0|1",
      description = "As in rds-tools, it changes nothing.")
  int notify;

  @Option(
      names = "--rdma-cache-mrs",
      paramLabel = "0|1",
      description = "An rds-tools peer keeps its mappings.")
  int cacheMrs;

  @Option(
      names = "--rdma-alignment",
      paramLabel = "BYTES",
      description = "The offset of an rds-tools peer's buffers in a page.")
  int alignment;

  @Option(names = "--rdma-key-o-meter", description = "An rds-tools peer reports keys that repeat.")
  boolean keyOMeter;

  @Option(names = "--async", description = "An rds-tools peer is notified of each send.")
  boolean async;

  @Option(
      names = "--disable-inq",
      description = "It changes nothing: this end never asks how many messages wait.")
  boolean disablesInq;

  void addTo(Set<Flag> flags) {
    UsageException.require(
        ((congestionMonitor | useOnce | getMr | fence | notify | cacheMrs) & ~1) == 0,
        "--use-cong-monitor, --rdma-use-* and --rdma-cache-mrs take 0 or 1");
    UsageException.require(
        cacheMrs == 0 || (useOnce == 0 && getMr == 1),
        "--rdma-cache-mrs 1 needs --rdma-use-get-mr 1, and cannot go with --rdma-use-once 1");
    UsageException.require(
        alignment >= 0 && alignment <= 4096, "--rdma-alignment must be 0 to 4096");
    add(flags, Flag.REAL_TIME, realTime);
    add(flags, Flag.CONGESTION_MONITOR, congestionMonitor == 1);
    add(flags, Flag.USE_ONCE, useOnce == 1);
    add(flags, Flag.GET_MR, getMr == 1);
    add(flags, Flag.FENCE, fence == 1);
    add(flags, Flag.CACHE_MRS, cacheMrs == 1);
    add(flags, Flag.KEY_O_METER, keyOMeter);
  }

  static void add(Set<Flag> flags, Flag flag, boolean wanted) {
    if (wanted) {
      flags.add(flag);
    }
  }
}
