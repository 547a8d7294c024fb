package dev.verbena.cli.rds;

import dev.verbena.cli.stat.Subject;
import dev.verbena.cli.support.UsageException;
import dev.verbena.rds.RdsNodeMXBean;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints another process's nodes. */
@Command(
    name = "rds-info",
    sortOptions = false,
    description =
        "Show the RDS nodes of a running process, with their sockets, connections and counters.")
public final class InfoCommand implements Callable<Integer> {
  private static final String SOCKET = "  %-6s %9s %11s %10s %11s%n";
  private static final String PEER = "  %-26s %-5s %10s %10s %8s %10s %8s %8s %8s  %s%n";

  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      description = "The process. Leave it out to see the choices.")
  @Nullable Long pid;

  @Override
  public Integer call() throws IOException, JMException {
    if (pid == null) {
      throw new UsageException("Give a process id. " + Subject.choices());
    }
    try (Subject subject = new Subject(pid)) {
      List<RdsNodeMXBean> nodes = nodesOf(subject);
      nodes.forEach(InfoCommand::print);
      if (nodes.isEmpty()) {
        System.err.println("Process " + pid + " has no RDS node open, or has -Dverbena.jmx=false.");
      }
      return nodes.isEmpty() ? 1 : 0;
    }
  }

  static List<RdsNodeMXBean> nodesOf(Subject subject) throws IOException, JMException {
    return subject.beans("dev.verbena.rds:type=Node,*", RdsNodeMXBean.class);
  }

  private static void print(RdsNodeMXBean node) {
    System.out.println("node " + node.getAddress() + " on " + node.getCarrier());
    System.out.printf(SOCKET, "port", "messages", "bytes", "congested", "unfinished");
    for (RdsNodeMXBean.SocketStatus each : node.getSockets()) {
      System.out.printf(
          SOCKET,
          each.port(),
          each.messages(),
          each.bytes(),
          each.congested() ? "yes" : "no",
          each.unfinished());
    }
    System.out.printf(
        PEER,
        "peer",
        "state",
        "unfinished",
        "sent",
        "resent",
        "received",
        "unbound",
        "connects",
        "restarts",
        "");
    for (RdsNodeMXBean.PeerStatus each : node.getPeers()) {
      System.out.printf(
          PEER,
          each.address(),
          each.connected() ? "up" : "down",
          each.unfinished(),
          each.sent(),
          each.retransmitted(),
          each.received(),
          each.undeliverable(),
          each.connections(),
          each.restarts(),
          each.failure());
    }
  }
}
