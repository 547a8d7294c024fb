package dev.verbena.stress;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * Runs a server and a client on each software device, and does harm to them at random. Clients are
 * killed in the first half and servers in the second, so that each kind lives long enough to show a
 * leak. It runs in a network namespace of its own, whose loopback interface it takes down.
 */
public final class Soak {
  private static final List<String> DEVICES = List.of("shm", "iwarp", "roce");
  private static final int FIRST_PORT = 20_000;

  private final RandomGenerator random;
  private final List<Subject> subjects = new ArrayList<>();
  private final Map<String, Integer> harms = new TreeMap<>();

  private Soak(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Takes the minutes to run, and perhaps a seed. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (!String.join(" ", arguments).matches("[1-9]\\d{0,5}( -?\\d{1,18})?")) {
      System.err.println("Usage: testing/stress/run soak MINUTES [SEED]");
      System.exit(2);
    }
    if (Files.readString(Path.of("/proc/net/fib_trie")).contains("127.0.0.1")) {
      System.err.println(
          "The soak takes its network down, so it needs a new one. Start it with testing/stress/run.");
      System.exit(2);
    }
    long seed =
        arguments.length > 1 ? Long.parseLong(arguments[1]) : new SplittableRandom().nextInt();
    IO.println("Soaking with the seed " + seed);
    Soak soak = new Soak(seed);
    try {
      soak.run(Duration.ofMinutes(Long.parseLong(arguments[0])));
    } finally {
      soak.subjects.forEach(Subject::close);
    }
  }

  private void run(Duration length) throws IOException, InterruptedException {
    execute("ip", "link", "set", "lo", "up");
    for (int i = 0; i < DEVICES.size(); i++) {
      for (String role : List.of("server", "client")) {
        subjects.add(new Subject(DEVICES.get(i), FIRST_PORT + 10 * i, role, random));
      }
    }
    sampleAll();
    for (boolean serversLive : new boolean[] {true, false}) {
      for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos() / 2; ) {
        Thread.sleep(1000 + random.nextInt(2000));
        sampleAll();
        harm(subjects.get(random.nextInt(subjects.size())), serversLive);
      }
      sampleAll();
      subjects.stream().filter(each -> each.serves() == serversLive).forEach(Subject::checkGrowth);
    }
    subjects.stream().filter(each -> !each.serves()).forEach(Subject::checkVisits);
    IO.println("PASSED, under " + harms);
  }

  private void sampleAll() throws IOException, InterruptedException {
    for (Subject subject : subjects) {
      subject.sample();
    }
  }

  private void harm(Subject subject, boolean serversLive) throws IOException, InterruptedException {
    int kind = random.nextInt(6);
    // Some outlast the timeouts.
    long millis = random.nextInt(20) == 0 ? Layer.PATIENCE.toMillis() + 1000 : random.nextInt(1500);
    if (kind < 3 && subject.serves() != serversLive) {
      harms.merge("kills", 1, Integer::sum);
      subject.killAndRestart();
    } else if (kind == 3) {
      harms.merge("pauses", 1, Integer::sum);
      execute("sh", "-c", "kill -STOP " + subject.pid());
      Thread.sleep(millis);
      execute("sh", "-c", "kill -CONT " + subject.pid());
    } else if (kind == 4) {
      harms.merge("link losses", 1, Integer::sum);
      execute("ip", "link", "set", "lo", "down");
      Thread.sleep(millis);
      execute("ip", "link", "set", "lo", "up");
    } else {
      harms.merge("bursts of garbage", 1, Integer::sum);
      for (int layer = 0; layer < Worker.LAYERS.size(); layer++) {
        litter(new InetSocketAddress(InetAddress.getLoopbackAddress(), subject.port() + layer));
      }
    }
  }

  private void litter(InetSocketAddress address) throws IOException {
    byte[] garbage = Layer.message(random);
    try (DatagramSocket udp = new DatagramSocket()) {
      for (int i = 0; i < 50; i++) {
        int at = random.nextInt(garbage.length);
        udp.send(
            new DatagramPacket(
                garbage, at, random.nextInt(Math.min(5000, garbage.length - at) + 1), address));
      }
    }
    try (SocketChannel tcp = SocketChannel.open(address)) {
      tcp.configureBlocking(false);
      tcp.write(ByteBuffer.wrap(garbage));
    } catch (IOException _) {
      // Only iwarp listens on TCP, and it may hang up first.
    }
  }

  private static void execute(String... command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
  }
}
