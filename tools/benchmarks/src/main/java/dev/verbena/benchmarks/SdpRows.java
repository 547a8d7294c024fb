package dev.verbena.benchmarks;

import dev.verbena.benchmarks.programs.BlockingSockets;
import dev.verbena.benchmarks.programs.GrpcCalls;
import dev.verbena.benchmarks.programs.NettyEcho;
import java.util.List;

/** The speed targets of sdp. */
final class SdpRows {
  private SdpRows() {}

  static List<Row> rows() {
    return List.of(
        Rows.judged(
            "shm, 64 B round trip, blocking sockets",
            Unit.MICROSECONDS,
            sockets("latency:shm"),
            1 / 10.0,
            sockets("latency:tcp")),
        Rows.judged(
            "shm, stream of 64 KiB writes",
            Unit.GIGABYTES,
            sockets("stream:shm"),
            3,
            sockets("stream:tcp")),
        Rows.judged(
            "iwarp, stream of 64 KiB writes",
            Unit.GIGABYTES,
            sockets("stream:iwarp"),
            0.8,
            sockets("stream:tcp")),
        Rows.judged(
            "shm, Netty echo round trip",
            Unit.MICROSECONDS,
            JavaPeers.of("verbena under Netty", NettyEcho.class, "shm"),
            0.333,
            JavaPeers.of("Netty epoll", NettyEcho.class, "tcp")),
        Rows.reported(
            "shm, gRPC round trip",
            Unit.MICROSECONDS,
            JavaPeers.of("verbena under gRPC", GrpcCalls.class, "shm"),
            JavaPeers.of("gRPC on epoll", GrpcCalls.class, "tcp")));
  }

  private static Measurement sockets(String test) {
    return JavaPeers.of(
        test.endsWith(":tcp") ? "the JDK's TCP" : "verbena", BlockingSockets.class, test);
  }
}
