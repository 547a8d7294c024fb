package dev.verbena.ibverbs.card;

import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_TCP;

import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.CallFailures;
import dev.verbena.ibverbs.binding.Diagnosis;
import dev.verbena.ibverbs.binding.Handle;
import dev.verbena.ibverbs.binding.Memory;
import dev.verbena.ibverbs.binding.StandIn;
import dev.verbena.ibverbs.binding.Structs.IbvContext;
import dev.verbena.ibverbs.binding.Structs.IbvDevice;
import dev.verbena.ibverbs.cm.CmChannel;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.linux.Errno;
import java.net.DatagramSocket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The cards that libibverbs lists, and which of them an address belongs to. */
public final class Cards {
  private Cards() {}

  public static List<String> names() {
    return withDevices(devices -> List.copyOf(devices.keySet()));
  }

  /** Opens a context of our own, so that its events are not shared with the rest of the process. */
  public static Card open(String name) {
    long context =
        withDevices(
            devices -> {
              Long device = devices.get(name);
              if (device == null) {
                throw unlisted(name, devices.keySet());
              }
              return Call.IBV_OPEN_DEVICE.pointer(device);
            });
    if (context < 0) {
      int errno = (int) -context;
      throw errno == Errno.ENOMEM || errno == Errno.EMFILE || errno == Errno.ENFILE
          ? CallFailures.of("open the card " + name, errno)
          : Diagnosis.ofThisHost().cannotOpen(name);
    }
    Handle handle = new Handle(context, Call.IBV_CLOSE_DEVICE::attempt);
    try {
      return new Card(handle);
    } catch (RuntimeException e) {
      handle.close();
      throw e;
    }
  }

  /** Returns whether an address is a loopback address, which no card has. */
  public static boolean isLoopback(InetAddress address) {
    return address.isLoopbackAddress() && !StandIn.addresses().contains(address);
  }

  /** Returns the name of the card that a context is of. */
  public static String nameOf(long context) {
    return Memory.getString(Memory.getLong(context + IbvContext.DEVICE) + IbvDevice.NAME);
  }

  /** Returns a card's local addresses, IPv4 first and link-local last. */
  public static List<InetAddress> addressesOf(String card, CmChannel manager) {
    try {
      return Stream.concat(
              StandIn.addresses().stream(),
              NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses))
          .filter(address -> ownerOf(address, manager).equals(Optional.of(card)))
          .sorted(
              Comparator.comparing(InetAddress::isLinkLocalAddress)
                  .thenComparing(address -> address instanceof Inet6Address))
          .toList();
    } catch (SocketException e) {
      return List.of();
    }
  }

  /** Returns the card that has a local address or reaches a remote one. It sends nothing. */
  public static Optional<String> serving(InetAddress address, CmChannel manager) {
    return ownerOf(address, manager)
        .or(() -> sourceFor(address).flatMap(source -> ownerOf(source, manager)));
  }

  /** Asks the connection manager, which knows of VLANs, bonds and IPoIB, by binding. */
  private static Optional<String> ownerOf(InetAddress address, CmChannel manager) {
    if (isLoopback(address) || address.isAnyLocalAddress()) {
      return Optional.empty();
    }
    try (CmId id = manager.newId(RDMA_PS_TCP, _ -> {})) {
      return id.bind(new InetSocketAddress(address, 0)) == 0 ? id.card() : Optional.empty();
    }
  }

  /** Connecting a datagram socket only looks up the route. */
  private static Optional<InetAddress> sourceFor(InetAddress remote) {
    try (DatagramSocket socket = new DatagramSocket()) {
      socket.connect(new InetSocketAddress(remote, 9));
      return Optional.of(socket.getLocalAddress());
    } catch (SocketException e) {
      return Optional.empty();
    }
  }

  private static RdmaException unlisted(String name, Set<String> listed) {
    Diagnosis diagnosis = Diagnosis.ofThisHost();
    if (diagnosis.kernelCards().contains(name)) {
      return diagnosis.cannotOpen(name);
    } else if (listed.isEmpty()) {
      return diagnosis.noCards();
    }
    return new RdmaException(
        Reason.DEVICE_UNAVAILABLE,
        "There is no card named '" + name + "'; those here are " + listed,
        "Name one of those, or open 'ibverbs' to have one picked.");
  }

  private static <T> T withDevices(Function<Map<String, Long>, T> use) {
    long list = Call.IBV_GET_DEVICE_LIST.pointer(0);
    Map<String, Long> devices = new TreeMap<>();
    if (list < 0) {
      return use.apply(devices);
    }
    try {
      for (long entry = list; Memory.getLong(entry) != 0; entry += Long.BYTES) {
        long device = Memory.getLong(entry);
        devices.put(Memory.getString(device + IbvDevice.NAME), device);
      }
      return use.apply(devices);
    } finally {
      Call.IBV_FREE_DEVICE_LIST.attempt(list);
    }
  }
}
