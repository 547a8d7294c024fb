package dev.verbena.ibverbs;

import dev.verbena.core.Device;
import dev.verbena.core.DeviceInfo;
import dev.verbena.core.DeviceOptions;
import dev.verbena.core.RdmaException;
import dev.verbena.core.RdmaException.Reason;
import dev.verbena.core.spi.DeviceProvider;
import dev.verbena.core.spi.DeviceReport;
import dev.verbena.ibverbs.binding.Diagnosis;
import dev.verbena.ibverbs.binding.Libraries;
import dev.verbena.ibverbs.binding.StandIn;
import dev.verbena.ibverbs.card.Card;
import dev.verbena.ibverbs.card.Cards;
import dev.verbena.ibverbs.card.FitCards;
import dev.verbena.ibverbs.cm.CmChannel;
import dev.verbena.linux.Platform;
import dev.verbena.runtime.Log;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds and opens cards. For {@link java.util.ServiceLoader}; programs call {@link Device#open}.
 */
public final class IbverbsProvider implements DeviceProvider {
  static final String NAME = "ibverbs";

  private static final int RANK = 50;

  /** Loads nothing. */
  public IbverbsProvider() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<DeviceInfo> list() {
    try {
      return knownCards().stream().map(IbverbsProvider::describe).toList();
    } catch (RdmaException e) {
      return List.of(failed(NAME, e));
    }
  }

  @Override
  public int rank(InetAddress address) {
    return namesFor(address).isEmpty() || Diagnosis.ofThisHost().tooLittleLockedMemory().isPresent()
        ? 0
        : RANK;
  }

  @Override
  public List<String> namesFor(InetAddress address) {
    // A program that stays on loopback never loads the libraries.
    if ((address.isLoopbackAddress() && !StandIn.isActive()) || whyNoLibraries().isPresent()) {
      return List.of();
    }
    return FitCards.serving(address).stream().map(card -> NAME + ":" + card).toList();
  }

  @Override
  public Device open(String instance, DeviceOptions options) {
    checkLibraries();
    try (Card card =
        instance.isEmpty() ? pick(options.address().orElse(null)) : Cards.open(instance)) {
      return IbverbsDevice.open(card);
    }
  }

  private static Optional<RdmaException> whyNoLibraries() {
    return Platform.probe(NAME).or(() -> Libraries.failure());
  }

  private static void checkLibraries() {
    Optional<RdmaException> failure = whyNoLibraries();
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  /** Returns at least one name. A card that only the kernel knows will say why it cannot open. */
  private static List<String> knownCards() {
    checkLibraries();
    Set<String> names = new TreeSet<>(Cards.names());
    names.addAll(Diagnosis.ofThisHost().kernelCards());
    if (names.isEmpty()) {
      throw Diagnosis.ofThisHost().noCards();
    }
    return List.copyOf(names);
  }

  private static Card pick(@Nullable InetAddress address) {
    List<String> names = knownCards();
    // No card has these addresses, so they say nothing about which is meant.
    if (address == null || address.isAnyLocalAddress() || Cards.isLoopback(address)) {
      return firstActive(names);
    }
    try (CmChannel manager = new CmChannel()) {
      return Cards.open(
          Cards.serving(address, manager).orElseThrow(() -> unserved(address, names, manager)));
    } catch (RdmaException e) {
      // If no card opens at all, that is the cause to name.
      firstActive(names).close();
      throw e;
    }
  }

  private static Card firstActive(List<String> names) {
    String fallback = null;
    for (String name : names) {
      try {
        Card card = Cards.open(name);
        if (card.hasActivePort()) {
          return card;
        }
        card.close();
        fallback = fallback == null ? name : fallback;
      } catch (RdmaException e) {
        Log.debug("Passing over the card " + name, e);
      }
    }
    return Cards.open(fallback == null ? names.getFirst() : fallback);
  }

  private static RdmaException unserved(
      InetAddress address, List<String> cards, CmChannel manager) {
    Map<String, List<String>> addresses = new TreeMap<>();
    for (String card : cards) {
      addresses.put(
          card,
          Cards.addressesOf(card, manager).stream().map(InetAddress::getHostAddress).toList());
    }
    return new RdmaException(
        Reason.UNREACHABLE,
        "No card has or reaches the address " + address.getHostAddress(),
        "Use an address on a card's network, or the iwarp device. The cards have "
            + addresses
            + ".");
  }

  private static DeviceInfo describe(String name) {
    try (Card card = Cards.open(name);
        CmChannel manager = new CmChannel()) {
      List<InetAddress> addresses = Cards.addressesOf(name, manager);
      List<RdmaException> warnings = new ArrayList<>();
      if (!card.hasActivePort()) {
        warnings.add(
            new RdmaException(
                Reason.UNREACHABLE,
                "No port of " + name + " is active",
                "Check the cable, and that its network interface is up. InfiniBand also needs a"
                    + " subnet manager, such as opensm."));
      }
      if (addresses.isEmpty()) {
        warnings.add(
            new RdmaException(
                Reason.ADDRESS_UNAVAILABLE,
                "The card " + name + " has no IP address here",
                "Give its network interface one; InfiniBand needs 'modprobe ib_ipoib' first. A"
                    + " container needs that interface, as with 'docker run --network host'."
                    + " Without IP, only Connection.connect(QueuePairAddress) works."));
      }
      Diagnosis.ofThisHost().tooLittleLockedMemory().ifPresent(warnings::add);
      Diagnosis.ofThisHost().lockedMemoryWarning().ifPresent(warnings::add);
      return new DeviceReport(
          NAME + ":" + name,
          card.transport() + " through libibverbs",
          addresses,
          Optional.empty(),
          List.copyOf(warnings));
    } catch (RdmaException e) {
      return failed(NAME + ":" + name, e);
    }
  }

  private static DeviceInfo failed(String name, RdmaException failure) {
    return new DeviceReport(
        name,
        "InfiniBand, RoCE and iWARP cards, through libibverbs",
        List.of(),
        Optional.of(failure),
        List.of());
  }
}
