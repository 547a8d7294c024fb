package dev.verbena.cli.stat;

import dev.verbena.cli.support.Json;
import javax.management.openmbean.CompositeData;

/** One socket of a JVM that has the agent. Its reason is empty unless its path is TCP. */
record AgentSocket(String local, String peer, String path, long fastBytes, String reason) {
  private static final String ROW = "%-24s %-24s %-8s %14s  %s%n";

  static final String HEADING =
      "\n" + ROW.formatted("socket", "peer", "path", "bytes off TCP", "why on TCP");

  static AgentSocket of(CompositeData data) {
    return new AgentSocket(
        (String) data.get("local"),
        (String) data.get("peer"),
        (String) data.get("path"),
        (Long) data.get("fastBytes"),
        (String) data.get("reason"));
  }

  String row() {
    return ROW.formatted(local, peer, path, fastBytes, reason);
  }

  Json object() {
    Json object =
        new Json()
            .put("kind", "socket")
            .put("local", local)
            .put("peer", peer)
            .put("path", path)
            .put("fast_bytes", fastBytes);
    return reason.isEmpty() ? object : object.put("reason", reason);
  }
}
