package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.ENOMEM;
import static dev.verbena.harness.cards.Abi.EVENT_GID_CHANGE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A host with cards of one {@link Model}, and the network between them. While it is open, the
 * {@code ibverbs} device finds these cards and no others.
 *
 * <p>The first must be made before anything in the JVM uses that device; a JVM that cannot see to
 * that takes {@link #jvmOptions}. The cards' addresses are in 127.77.0.0/16, so TCP reaches them
 * too, and nothing leaves the host.
 */
public final class Fabric implements AutoCloseable {
  /** The usual {@code ulimit -l}. */
  public static final long USUAL_LOCKED_BYTES = 8 << 20;

  /** Guards all of the doubles' state. */
  static final ReentrantLock LOCK = new ReentrantLock();

  private static final String STAND_IN = "verbena.ibverbs.standIn";
  private static final String MODEL = "verbena.cards.model";
  private static @Nullable Fabric current;

  final Model model;
  final List<Card> cards = new ArrayList<>();
  final Map<Integer, Qp> queuePairs = new HashMap<>();
  final Set<Qp> waiting = new LinkedHashSet<>();
  final Set<CmId> bound = new HashSet<>();
  final Set<Context> contexts = new HashSet<>();
  volatile boolean omitsRouteHeaders;
  volatile boolean linkDown;

  private final long lockedLimit;
  private final List<Path> files = new ArrayList<>();
  private final Map<String, Integer> failing = new ConcurrentHashMap<>();
  private final Map<String, Queue<Long>> seen = new ConcurrentHashMap<>();
  private final Queue<Throwable> violations = new ConcurrentLinkedQueue<>();
  private volatile long locked;

  /** Makes one with the usual limit on locked memory, which all ends share. */
  public Fabric(Model model) {
    this(model, USUAL_LOCKED_BYTES);
  }

  /** Makes one whose queues and regions together may pin so many bytes. */
  public Fabric(Model model, long lockedLimit) {
    this.model = model;
    this.lockedLimit = lockedLimit;
    for (int index = 0; index < model.devices; index++) {
      cards.add(new Card(this, index));
    }
    System.setProperty(STAND_IN, Libraries.class.getName());
    System.setProperty("verbena.ibverbs.root", writeSystemFiles().toString());
    publishAddresses();
    locked(() -> current = this);
  }

  /** Returns the options that start a JVM with such cards. */
  public static List<String> jvmOptions(Model model) {
    return List.of("-D" + STAND_IN + "=" + Libraries.class.getName(), "-D" + MODEL + "=" + model);
  }

  /** Returns one of the addresses of a card. Each card starts with the hosts 1 and 2. */
  public static InetAddress address(int card, int host) {
    return InetAddress.ofLiteral("127.77." + card + "." + host);
  }

  /** Returns the name that opens a card. */
  public String device(int card) {
    return "ibverbs:" + cards.get(card).name;
  }

  /** Gives a card another address, and tells of it as the kernel does. */
  public void addAddress(int card, int host) {
    locked(
        () -> {
          cards.get(card).addresses.add(address(card, host));
          publishAddresses();
          contexts.stream()
              .filter(each -> each.card.index == card)
              .forEach(each -> each.raise(EVENT_GID_CHANGE, null));
        });
  }

  /** Makes every later call of a C function fail. */
  public void fail(String function, int errno) {
    failing.put(function, errno);
  }

  /** Sends InfiniBand's later datagrams with no route header, as C programs do within a subnet. */
  public void omitRouteHeaders() {
    omitsRouteHeaders = true;
  }

  /** Loses every later packet of a connection. */
  public void cutLink() {
    linkDown = true;
  }

  /** Returns the bytes that are pinned now. */
  public long lockedBytes() {
    return locked;
  }

  /**
   * Returns the values that the cards were given for a field, oldest first: {@code access}, {@code
   * comp_vector}, {@code tos}, {@code traffic_class}, {@code sl}, {@code timeout}, {@code
   * read_sink_key}, {@code listen} for ports, {@code empty_write} for queue pairs, or {@code open}
   * for the index of each card that was opened.
   */
  public List<Long> seen(String field) {
    return List.copyOf(seen.getOrDefault(field, new ArrayDeque<>()));
  }

  /** Fails if anything was done, since the last check, that would fail or crash on a card. */
  public void assertNoViolations() {
    Throwable first = violations.poll();
    violations.clear();
    if (first != null) {
      throw new AssertionError("A card would not stand for this: " + first.getMessage(), first);
    }
  }

  /** Removes its files, and fails as {@link #assertNoViolations} does. */
  @Override
  public void close() {
    files.reversed().forEach(file -> file.toFile().delete());
    assertNoViolations();
  }

  static Fabric current() {
    LOCK.lock();
    try {
      return current != null ? current : new Fabric(Model.valueOf(System.getProperty(MODEL)));
    } finally {
      LOCK.unlock();
    }
  }

  static void locked(Runnable step) {
    LOCK.lock();
    try {
      step.run();
    } finally {
      LOCK.unlock();
    }
  }

  void note(String field, long value) {
    seen.computeIfAbsent(field, _ -> new ConcurrentLinkedQueue<>()).add(value);
  }

  void violated(Throwable violation) {
    violations.add(violation);
  }

  void checkWorks(String function) {
    Integer errno = failing.get(function);
    if (errno != null) {
      throw new Refusal(errno);
    }
  }

  /** Pins bytes, or with a negative number lets go of them. */
  void pin(long bytes) {
    long after = locked + bytes;
    Refusal.unless(bytes <= 0 || after <= lockedLimit, ENOMEM);
    locked = after;
  }

  Optional<Card> cardAt(InetAddress address) {
    return cards.stream().filter(card -> card.addresses.contains(address)).findFirst();
  }

  /** Lets the queue pairs that wait for a receive or a peer try again. */
  void resume() {
    List.copyOf(waiting).forEach(Requester::run);
  }

  private void publishAddresses() {
    System.setProperty(
        "verbena.ibverbs.addresses",
        cards.stream()
            .flatMap(card -> card.addresses.stream())
            .map(InetAddress::getHostAddress)
            .collect(Collectors.joining(" ")));
  }

  private Path writeSystemFiles() {
    try {
      Path root = keep(Files.createTempDirectory("verbena-cards"));
      write(
          root.resolve("proc/self/limits"),
          "Max locked memory " + lockedLimit + " " + lockedLimit + " bytes");
      for (Card card : cards) {
        write(root.resolve("sys/class/infiniband/" + card.name + "/ports/1/state"), "4: ACTIVE");
        write(
            root.resolve("sys/class/infiniband/" + card.name + "/device/vendor"),
            "0x%04x".formatted(model.vendor));
      }
      return root;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void write(Path file, String line) throws IOException {
    makeParent(file);
    keep(Files.writeString(file, line + "\n"));
  }

  private void makeParent(Path file) throws IOException {
    Path parent = Objects.requireNonNull(file.getParent());
    if (Files.notExists(parent)) {
      makeParent(parent);
      keep(Files.createDirectory(parent));
    }
  }

  private Path keep(Path file) {
    files.add(file);
    file.toFile().deleteOnExit();
    return file;
  }
}
