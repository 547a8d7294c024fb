package dev.verbena.ibverbs.card;

import dev.verbena.core.RdmaException;
import dev.verbena.ibverbs.binding.Diagnosis;
import dev.verbena.ibverbs.cm.CmChannel;
import dev.verbena.runtime.Log;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The cards that an automatic choice may use. Opening a card is slow work for its firmware, so each
 * is tried once in a process, and one that failed again only after a while.
 */
public final class FitCards {
  private static final long RETRY_NS = TimeUnit.SECONDS.toNanos(10);

  private record Verdict(boolean fit, long atNs) {}

  private static final Map<Path, Verdict> VERDICTS = new ConcurrentHashMap<>();

  private FitCards() {}

  /** Returns the names of those that have or reach an address, which for the wildcard is all. */
  public static List<String> serving(InetAddress address) {
    List<String> names = Cards.isLoopback(address) ? List.of() : Cards.names();
    if (names.isEmpty()) {
      return names;
    }
    try (CmChannel manager = new CmChannel()) {
      Stream<String> candidates =
          address.isAnyLocalAddress() ? names.stream() : Cards.serving(address, manager).stream();
      return candidates.filter(FitCards::isFit).toList();
    } catch (RdmaException e) {
      Log.debug("Passing over the cards", e);
      return List.of();
    }
  }

  private static boolean isFit(String name) {
    Diagnosis host = Diagnosis.ofThisHost();
    if (host.isDown(name)) {
      return false;
    }
    Verdict verdict = VERDICTS.get(host.directoryOf(name));
    if (verdict == null || (!verdict.fit && System.nanoTime() - verdict.atNs > RETRY_NS)) {
      verdict = new Verdict(passesTrial(name), System.nanoTime());
      VERDICTS.put(host.directoryOf(name), verdict);
    }
    return verdict.fit;
  }

  /** Opening makes a domain, a completion queue and a queue pair. */
  private static boolean passesTrial(String name) {
    try {
      Cards.open(name).close();
      return true;
    } catch (RdmaException e) {
      Log.debug("Passing over the card " + name, e);
      return false;
    }
  }
}
