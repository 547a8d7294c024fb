package dev.verbena.dat.v20;

import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.DatException;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.Registry;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.ThreadSafety;
import java.nio.ByteBuffer;

/** Where a program written for uDAPL 2.0 starts. */
public final class Dat20 {
  /** The size of a {@code DAT_RMR_TRIPLET}: address (8), length (4), key (4). */
  public static final int TRIPLET_BYTES = 16;

  private static final long MAX_TRIPLET_LENGTH = 0xffff_ffffL;

  private Dat20() {}

  /** Opens a {@code u2.0} adapter of the {@linkplain Registry#system system's registry}. */
  public static InterfaceAdapter open(String name) {
    return open(Registry.system(), name);
  }

  /** Opens a {@code u2.0} adapter, as thread-safe as its entry says. */
  public static InterfaceAdapter open(Registry registry, String name) {
    return registry.open(registry.find(name, ApiVersion.V2_0));
  }

  /** Opens a {@code u2.0} adapter with the given thread safety, as {@code dat_ia_openv} does. */
  public static InterfaceAdapter open(Registry registry, String name, ThreadSafety safety) {
    return registry.open(registry.find(name, ApiVersion.V2_0, safety));
  }

  /** Puts a triplet of less than 4 GiB into a buffer, in the buffer's byte order. */
  public static ByteBuffer putTriplet(ByteBuffer buffer, RemoteTriplet triplet) {
    if (triplet.length() > MAX_TRIPLET_LENGTH) {
      throw new DatException(
          DatException.Type.LENGTH_ERROR,
          Subtype.NO_SUBTYPE,
          "A length of " + triplet.length() + " does not fit the 32 bits of a 2.0 triplet",
          "Send slices of it.");
    }
    return buffer
        .putLong(triplet.address())
        .putInt((int) triplet.length())
        .putInt(triplet.context());
  }

  /** Gets a triplet from a buffer, in the buffer's byte order. */
  public static RemoteTriplet getTriplet(ByteBuffer buffer) {
    long address = buffer.getLong();
    long length = Integer.toUnsignedLong(buffer.getInt());
    return new RemoteTriplet(buffer.getInt(), address, length);
  }
}
