package dev.verbena.stress;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.Devices;
import dev.verbena.core.RdmaException;
import dev.verbena.dat.DatException;
import dev.verbena.dat.Registry;
import dev.verbena.dat.v20.Dat20;
import dev.verbena.rds.RdsNode;
import dev.verbena.rds.RdsOptions;
import dev.verbena.sdp.Sdp;
import dev.verbena.transport.Transport;
import dev.verbena.transport.TransportOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * One process of the soak: the servers or the clients of every layer, on one device. It answers
 * each line of its input with a {@link Sample}, and ends at the first thing that no fault around it
 * excuses.
 */
public final class Worker {
  static final List<String> LAYERS = List.of("verbs", "transport", "sdp", "rds", "dat");

  private static final AtomicLongArray VISITS = new AtomicLongArray(LAYERS.size());
  private static final AtomicLong FAILURES = new AtomicLong();

  /** A step that may fail. */
  interface Job {
    void run() throws Exception;
  }

  private Worker() {}

  /** Takes the device, the first port, {@code server} or {@code client}, and a seed. */
  public static void main(String[] arguments) throws IOException {
    Thread.setDefaultUncaughtExceptionHandler((_, failure) -> crash(failure));
    boolean serves = arguments[2].equals("server");
    SplittableRandom seeds = new SplittableRandom(Long.parseLong(arguments[3]));
    List<Layer> layers = layers(arguments[0], Integer.parseInt(arguments[1]), serves);
    for (int i = 0; i < layers.size(); i++) {
      int index = i;
      RandomGenerator random = seeds.split();
      Thread.ofPlatform()
          .name(LAYERS.get(i))
          .start(() -> run(layers.get(index), index, serves, random));
    }
    while (IO.readln() != null) {
      IO.println(
          Sample.take(
                  FAILURES.get(), IntStream.range(0, layers.size()).mapToObj(VISITS::get).toList())
              .toLine());
    }
    Runtime.getRuntime().halt(0);
  }

  /**
   * Runs a job that a peer's death, a pause or a dead link may end. Returns whether it finished.
   */
  static boolean tolerate(Job job) {
    try {
      job.run();
      return true;
    } catch (RdmaException | DatException | IOException _) {
      return false;
    } catch (Exception | Error e) {
      crash(e);
      return false;
    }
  }

  static void aside(Job job) {
    Thread.ofPlatform().start(() -> tolerate(job));
  }

  static RdmaException gaveUp() {
    return new RdmaException(RdmaException.Reason.PEER_LOST, "The peer has gone", "Try again.");
  }

  private static void run(Layer layer, int index, boolean serves, RandomGenerator random) {
    try {
      if (serves) {
        layer.serve();
      }
      while (true) {
        if (tolerate(() -> layer.visit(random))) {
          VISITS.incrementAndGet(index);
        } else {
          FAILURES.incrementAndGet();
          Thread.sleep(50);
        }
        Thread.sleep(random.nextInt(40));
      }
    } catch (Exception e) {
      crash(e);
    }
  }

  private static void crash(Throwable failure) {
    System.getLogger("soak")
        .log(System.Logger.Level.ERROR, "On thread " + Thread.currentThread().getName(), failure);
    Runtime.getRuntime().halt(1);
  }

  private static List<Layer> layers(String device, int port, boolean serves) {
    DeviceOptions options =
        device.equals("roce")
            ? DeviceOptions.defaults().setting("loss", "0.01")
            : DeviceOptions.defaults();
    IntFunction<InetSocketAddress> at =
        index -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port + index);
    TransportOptions patient =
        TransportOptions.defaults().timeout(Layer.PATIENCE).peerTimeout(Layer.PATIENCE);
    RdsOptions rds =
        RdsOptions.defaults()
            .device(device, options)
            .carrierPort(port + 3)
            .timeout(Layer.PATIENCE)
            .receiveBuffer(1 << 20);
    return List.of(
        new VerbsLayer(Device.open(device, options), at.apply(0)),
        new TransportLayer(Transport.open(Devices.named(device, options), patient), at.apply(1)),
        new SdpLayer(Sdp.on(Devices.named(device, options)), at.apply(2)),
        new RdsLayer(
            RdsNode.open(InetAddress.ofLiteral(serves ? "127.0.0.1" : "127.0.0.2"), rds),
            at.apply(3)),
        new DatLayer(
            Dat20.open(Registry.ofDevices().onDevice(device, options.settings()), device),
            at.apply(4)));
  }
}
