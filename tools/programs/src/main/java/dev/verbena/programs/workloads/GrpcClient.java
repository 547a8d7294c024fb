package dev.verbena.programs.workloads;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.ClientCalls;
import java.util.Arrays;

/** Makes blocking calls to a {@link GrpcServer}, all on one channel. */
public final class GrpcClient {
  private GrpcClient() {}

  public static void main(String[] arguments) throws Exception {
    ManagedChannel channel =
        ManagedChannelBuilder.forAddress("127.0.0.1", Integer.parseInt(arguments[0]))
            .usePlaintext()
            .build();
    try {
      Meter meter = new Meter();
      meter.measure(Figure.operations("small calls", 1).atLeast(1.2), () -> calls(channel, 64));
      meter.measure(Figure.operations("small calls", 16).atLeast(1.2), () -> calls(channel, 64));
      meter.measure(Figure.bytes("1 MiB calls"), () -> calls(channel, 1 << 20));
    } finally {
      channel.shutdownNow();
    }
  }

  private static Meter.Operation calls(ManagedChannel channel, int size) {
    byte[] request = Meter.data(size);
    return () -> {
      request[0]++;
      byte[] reply =
          ClientCalls.blockingUnaryCall(channel, GrpcServer.ECHO, CallOptions.DEFAULT, request);
      Meter.check(Arrays.equals(request, reply), "an echo");
      return 2L * size;
    };
  }
}
