package dev.verbena.ibverbs.binding;

import static dev.verbena.ibverbs.binding.Constants.IBV_PORT_ACTIVE;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.linux.Errno;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds out from the file system why there is no usable card, and what will limit one. */
public final class Diagnosis {
  private static final long AMPLE_LOCKED_BYTES = 1L << 30;

  /** With less, one connection of a layer and a program's first buffers may not fit. */
  private static final long LEAST_LOCKED_BYTES = 4L << 20;

  private static final String AMAZON_VENDOR = "0x1d0f";
  private static final int CAP_IPC_LOCK = 14;

  private static final String PASS_DEVICES =
      "In a container, pass the devices in: 'docker run --device /dev/infiniband', or an RDMA device"
          + " plugin in Kubernetes.";
  private static final String RAISE_LOCKED_MEMORY =
      "Raise the limit: 'ulimit -l unlimited', with a memlock line in /etc/security/limits.conf, or"
          + " LimitMEMLOCK=infinity for a systemd service. In a container, use 'docker run --ulimit"
          + " memlock=-1' or add the IPC_LOCK capability.";

  private final Path root;

  Diagnosis(Path root) {
    this.root = root;
  }

  public static Diagnosis ofThisHost() {
    return new Diagnosis(StandIn.root());
  }

  /** Returns the cards that the kernel knows, whether or not this process can use them. */
  public List<String> kernelCards() {
    return list("sys/class/infiniband");
  }

  public Path directoryOf(String card) {
    return root.resolve("sys/class/infiniband/" + card);
  }

  /** Returns whether the kernel says that no port of a card is active. */
  public boolean isDown(String card) {
    String ports = "sys/class/infiniband/" + card + "/ports/";
    List<String> numbers = list(ports);
    return !numbers.isEmpty()
        && numbers.stream()
            .noneMatch(port -> read(ports + port + "/state").startsWith(IBV_PORT_ACTIVE + ":"));
  }

  public boolean isRoceV2(String card, int port, int gidIndex) {
    return read("sys/class/infiniband/%s/ports/%d/gid_attrs/types/%d"
            .formatted(card, port, gidIndex))
        .contains("v2");
  }

  /** Explains why libibverbs lists no card at all. */
  public RdmaException noCards() {
    List<String> cards = kernelCards();
    if (!cards.isEmpty()) {
      return cannotOpen(cards.getFirst());
    }
    return unavailable(
        "There is no RDMA card here",
        "Load the card's driver, or add a software one with 'rdma link add rxe0 type rxe netdev"
            + " eth0', or use the shm or iwarp device. Amazon's EFA is not served. "
            + PASS_DEVICES);
  }

  /** Explains why libibverbs does not list, or cannot open, a card that the kernel has. */
  public RdmaException cannotOpen(String card) {
    // Installing its provider would not help.
    if (read("sys/class/infiniband/" + card + "/device/vendor").startsWith(AMAZON_VENDOR)) {
      return CallFailures.noReliableConnections(card, true);
    }
    Optional<String> node =
        list("sys/class/infiniband_verbs").stream()
            .filter(
                name -> read("sys/class/infiniband_verbs/" + name + "/ibdev").strip().equals(card))
            .findFirst();
    if (node.isEmpty()) {
      return unavailable(
          "The kernel has the card " + card + ", but does not offer it to programs",
          "Run 'modprobe ib_uverbs' on the host.");
    }
    return nodeFailure(node.get(), "ib_uverbs")
        .orElseGet(
            () ->
                unavailable(
                    "libibverbs has no working provider for the card " + card,
                    "Install the providers, in the image if this is a container: 'apt install"
                        + " ibverbs-providers', or the vendor's own. 'ibv_devinfo' should list the card."));
  }

  /** Explains why librdmacm cannot start. */
  public RdmaException noConnectionManager(int errno) {
    return nodeFailure("rdma_cm", "rdma_ucm")
        .orElseGet(() -> Errno.failure("open the RDMA connection manager", errno));
  }

  /** Blames the locked-memory limit for a problem, if there is such a limit. */
  Optional<RdmaException> lockedMemoryFailure(String problem) {
    return lockedMemoryLimit()
        .map(
            limit ->
                lockedMemory(problem + ", and the locked-memory limit is " + limit + " bytes"));
  }

  /** Returns why an automatic choice must pass over every card, if the limit is too low. */
  public Optional<RdmaException> tooLittleLockedMemory() {
    return lockedMemoryLimit()
        .filter(limit -> limit < LEAST_LOCKED_BYTES)
        .map(
            limit ->
                lockedMemory(
                    "The locked-memory limit is "
                        + limit
                        + " bytes, so an automatic choice passes over this card: it needs "
                        + LEAST_LOCKED_BYTES));
  }

  /** Returns a warning if the locked-memory limit is low enough to be met. */
  public Optional<RdmaException> lockedMemoryWarning() {
    return lockedMemoryLimit()
        .filter(limit -> limit >= LEAST_LOCKED_BYTES && limit < AMPLE_LOCKED_BYTES)
        .map(
            limit ->
                lockedMemory(
                    "The locked-memory limit is "
                        + limit
                        + " bytes, and all regions and queues together must fit in it"));
  }

  private Optional<Long> lockedMemoryLimit() {
    boolean exempt =
        find("proc/self/status", "CapEff:\\s+(\\p{XDigit}+)")
                .filter(bits -> (Long.parseUnsignedLong(bits, 16) >>> CAP_IPC_LOCK & 1) != 0)
                .isPresent()
            // The capability counts only in the first user namespace, which maps every user.
            && find("proc/self/uid_map", "^\\s*0\\s+0\\s+(4294967295)").isPresent();
    return exempt
        ? Optional.empty()
        : find("proc/self/limits", "Max locked memory\\s+(\\d{1,18})\\s").map(Long::valueOf);
  }

  private Optional<RdmaException> nodeFailure(String name, String module) {
    String shown = "/dev/infiniband/" + name;
    Path node = root.resolve(shown.substring(1));
    if (Files.notExists(node)) {
      return Optional.of(
          unavailable(
              "The device file " + shown + " is missing",
              "Run 'modprobe " + module + "' on the host. " + PASS_DEVICES));
    } else if (Files.isReadable(node) && Files.isWritable(node)) {
      return Optional.empty();
    }
    return Optional.of(
        new RdmaException(
            Reason.PERMISSION_DENIED,
            "This process may not read and write " + shown,
            "Install rdma-core, whose udev rules open it to all, or run 'chmod a+rw "
                + shown
                + "'. "
                + PASS_DEVICES));
  }

  private static RdmaException lockedMemory(String problem) {
    return new RdmaException(Reason.LIMIT_EXCEEDED, problem, RAISE_LOCKED_MEMORY);
  }

  private static RdmaException unavailable(String problem, String remedy) {
    return new RdmaException(Reason.DEVICE_UNAVAILABLE, problem, remedy);
  }

  private Optional<String> find(String file, String regex) {
    return Pattern.compile(regex)
        .matcher(read(file))
        .results()
        .findFirst()
        .map(match -> match.group(1));
  }

  private String read(String file) {
    try {
      return Files.readString(root.resolve(file));
    } catch (IOException e) {
      return "";
    }
  }

  private List<String> list(String directory) {
    try (Stream<Path> entries = Files.list(root.resolve(directory))) {
      return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      return List.of();
    }
  }
}
