package dev.verbena.benchmarks.programs;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Semaphore;

/** Unary calls of gRPC's health service, each made from the last one's answer. */
public final class GrpcCalls implements StreamObserver<HealthCheckResponse> {
  private static final int ROUND_TRIPS = 200;
  private static final int CALLS_TO_COMPILE = 60_000;

  private final Semaphore ended = new Semaphore(0);
  private final HealthGrpc.HealthStub stub;
  private int answers;

  private GrpcCalls(ManagedChannel channel) {
    stub = HealthGrpc.newStub(channel);
  }

  public static void main(String[] arguments) throws Exception {
    NettyCarrier carrier = NettyCarrier.named(arguments[0]);
    if (Harness.isServer(arguments)) {
      Server server =
          NettyServerBuilder.forAddress(Harness.server(arguments))
              .channelFactory(carrier.servers())
              .bossEventLoopGroup(carrier.loop())
              .workerEventLoopGroup(carrier.loop())
              .directExecutor()
              .addService(new HealthStatusManager().getHealthService())
              .build()
              .start();
      Harness.ready(server.getPort());
      return;
    }
    GrpcCalls calls =
        new GrpcCalls(
            NettyChannelBuilder.forAddress(Harness.server(arguments))
                .channelFactory(carrier.clients())
                .eventLoopGroup(carrier.loop())
                .directExecutor()
                .usePlaintext()
                .build());
    for (int made = 0; made < CALLS_TO_COMPILE; made += ROUND_TRIPS) {
      calls.run();
    }
    Harness.time(arguments, calls::run).printRoundTrip(ROUND_TRIPS);
  }

  @Override
  public void onNext(HealthCheckResponse answer) {
    Harness.verify(answer.getStatus() == HealthCheckResponse.ServingStatus.SERVING);
  }

  @Override
  public void onError(Throwable failure) {
    System.err.println(failure.toString());
    Harness.verify(false);
  }

  @Override
  public void onCompleted() {
    if (++answers % ROUND_TRIPS == 0) {
      ended.release();
    } else {
      call();
    }
  }

  private void run() throws InterruptedException {
    call();
    ended.acquire();
  }

  private void call() {
    stub.check(HealthCheckRequest.getDefaultInstance(), this);
  }
}
