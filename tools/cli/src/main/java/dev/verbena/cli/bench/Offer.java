package dev.verbena.cli.bench;

import dev.verbena.cli.support.UsageException;
import dev.verbena.core.RemoteRegion;
import java.nio.ByteBuffer;
import java.util.Optional;

/** What the client tells the server of a test, and its form on the control connection. */
record Offer(Plan plan, RemoteRegion region) {
  void writeTo(ByteBuffer fields) {
    fields.put((byte) plan.verb().ordinal()).put((byte) (plan.latency() ? 1 : 0));
    fields.putLong(plan.size()).putInt(plan.depth()).putInt(plan.batch()).put(region.toBytes());
  }

  /** Reads an offer, unless the fields are not a valid one. */
  static Optional<Offer> from(ByteBuffer fields) {
    int verb = fields.get();
    if (verb < 0 || verb >= Verb.values().length) {
      return Optional.empty();
    }
    try {
      Plan plan =
          new Plan(
              Verb.values()[verb],
              fields.get() != 0,
              fields.getLong(),
              fields.getInt(),
              fields.getInt());
      return region(fields).map(region -> new Offer(plan, region));
    } catch (UsageException _) {
      return Optional.empty();
    }
  }

  /** Reads a region, unless the fields are not a valid one. */
  static Optional<RemoteRegion> region(ByteBuffer fields) {
    byte[] bytes = new byte[RemoteRegion.BYTES];
    fields.get(bytes);
    try {
      return Optional.of(RemoteRegion.from(bytes));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
