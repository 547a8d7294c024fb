package dev.verbena.dat;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.Tls;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.conf.ConfFile;
import dev.verbena.dat.provider.AdapterImpl;
import dev.verbena.dat.provider.SystemNetwork;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The adapters that a program can open by name. Any thread may call any method. */
public final class Registry {
  private static final System.Logger LOG = System.getLogger("dev.verbena.dat");

  private static @Nullable Registry system;

  private final @Nullable Path file;
  private final List<ProviderEntry> entries;
  private final List<BadLine> badLines;
  private final SystemNetwork network;

  private Registry(
      @Nullable Path file,
      List<ProviderEntry> entries,
      List<BadLine> badLines,
      SystemNetwork network) {
    this.file = file;
    this.entries = new CopyOnWriteArrayList<>(entries);
    this.badLines = badLines;
    this.network = network;
  }

  /**
   * Returns the JVM's own, which is read once: from the file that {@code DAT_OVERRIDE} names, else
   * from the first {@code dat.conf} in the usual places. With no file it is {@link #ofDevices}.
   */
  public static synchronized Registry system() {
    if (system == null) {
      system = ConfFile.locate().map(Registry::read).orElseGet(Registry::ofDevices);
    }
    return system;
  }

  /** Reads a file. Its {@linkplain #badLines bad lines} do not hide the good ones. */
  public static Registry read(Path file) {
    ConfFile read = ConfFile.read(file);
    read.badLines().forEach(line -> LOG.log(Level.DEBUG, "{0}, {1}", file, line));
    return new Registry(file, read.entries(), read.badLines(), SystemNetwork.usual());
  }

  /** Makes a registry with an adapter for each device, under its name and in both versions. */
  public static Registry ofDevices() {
    List<ProviderEntry> entries = new ArrayList<>();
    for (DeviceInfo device : Device.list()) {
      entries.add(ProviderEntry.of(device.name(), ApiVersion.V1_2, device.name(), ""));
      entries.add(ProviderEntry.of(device.name(), ApiVersion.V2_0, device.name(), ""));
    }
    return new Registry(null, entries, List.of(), SystemNetwork.usual());
  }

  /** Returns a copy whose adapters all open on one device, whatever their libraries map to. */
  public Registry onDevice(String device, Map<String, String> settings) {
    return new Registry(file, entries, badLines, network.onDevice(device, settings));
  }

  /**
   * Returns a copy whose adapters run every connection over TLS. An entry that leaves the device
   * open gets one that has TLS. One that names a card or a device without it does not open.
   */
  public Registry withTls(Tls tls) {
    return new Registry(file, entries, badLines, network.withTls(tls));
  }

  /** Returns the file that was read. */
  public Optional<Path> file() {
    return Optional.ofNullable(file);
  }

  /** Lists the entries in order, with those that cannot open here. */
  public List<ProviderEntry> entries() {
    return List.copyOf(entries);
  }

  /** Lists the lines of the file that are no entries. */
  public List<BadLine> badLines() {
    return badLines;
  }

  /**
   * Adds an entry.
   *
   * @throws DatException if one has its name, version and thread safety
   */
  public synchronized void register(ProviderEntry entry) {
    for (ProviderEntry other : named(entry.name())) {
      if (other.version().equals(entry.version()) && other.threadSafety() == entry.threadSafety()) {
        throw new DatException(
            DatException.Type.PROVIDER_ALREADY_REGISTERED,
            Subtype.NO_SUBTYPE,
            "There is already an adapter named '%s' for %s"
                .formatted(entry.name(), entry.version()),
            "Choose another name, or unregister that entry first.");
      }
    }
    entries.add(entry);
  }

  /** Removes an entry, and returns whether it was there. Open adapters stay open. */
  public boolean unregister(ProviderEntry entry) {
    return entries.remove(entry);
  }

  /** Looks an adapter up. If it has entries of both kinds, this takes the thread-safe one. */
  public ProviderEntry find(String name, ApiVersion version) {
    List<ProviderEntry> found = candidates(name, version);
    return first(found, ThreadSafety.THREADSAFE).orElse(found.getFirst());
  }

  /** Looks an adapter up. A thread-safe entry also serves a program that needs no such thing. */
  public ProviderEntry find(String name, ApiVersion version, ThreadSafety safety) {
    List<ProviderEntry> found = candidates(name, version);
    return first(found, safety)
        .or(() -> first(found, ThreadSafety.THREADSAFE).map(entry -> entry.with(safety)))
        .orElseThrow(
            () ->
                notFound(
                    Subtype.THREAD_SAFETY_NOT_FOUND,
                    "thread-safe %s adapter named '%s'".formatted(version, name),
                    "Ask for NONTHREADSAFE, or add an entry that says 'threadsafe'."));
  }

  /**
   * Opens an entry's adapter.
   *
   * @throws DatException with the reason, if it cannot open here
   */
  public InterfaceAdapter open(ProviderEntry entry) {
    return AdapterImpl.open(entry, network);
  }

  /** Returns the entries of a name and a version, with the default ones first. */
  private List<ProviderEntry> candidates(String name, ApiVersion version) {
    List<ProviderEntry> named = named(name);
    if (named.isEmpty()) {
      throw notFound(
          Subtype.NAME_NOT_REGISTERED,
          "adapter named '" + name + "'",
          entries.isEmpty()
              ? "It has no entries at all: add one."
              : "Name one of " + list(entries, ProviderEntry::name) + ".");
    }
    List<ProviderEntry> found =
        named.stream()
            .filter(entry -> entry.version().equals(version))
            .sorted(Comparator.comparing(entry -> !entry.isDefault()))
            .toList();
    if (found.isEmpty()) {
      boolean major = named.stream().anyMatch(entry -> entry.version().major() == version.major());
      throw notFound(
          major ? Subtype.MINOR_NOT_FOUND : Subtype.MAJOR_NOT_FOUND,
          "%s adapter named '%s'".formatted(version, name),
          "Use a version that it has (%s), or add an entry."
              .formatted(list(named, entry -> entry.version().toString())));
    }
    return found;
  }

  private List<ProviderEntry> named(String name) {
    return entries.stream().filter(entry -> entry.name().equals(name)).toList();
  }

  private DatException notFound(Subtype subtype, String what, String remedy) {
    String where = file == null ? "The registry, which read no dat.conf," : file.toString();
    String skipped =
        badLines.stream()
            .limit(5)
            .map(line -> " Skipped " + line + ".")
            .collect(Collectors.joining());
    return new DatException(
        DatException.Type.PROVIDER_NOT_FOUND, subtype, where + " has no " + what, remedy + skipped);
  }

  private static Optional<ProviderEntry> first(List<ProviderEntry> entries, ThreadSafety safety) {
    return entries.stream().filter(entry -> entry.threadSafety() == safety).findFirst();
  }

  private static String list(List<ProviderEntry> entries, Function<ProviderEntry, String> field) {
    return entries.stream().map(field).distinct().collect(Collectors.joining(", "));
  }
}
