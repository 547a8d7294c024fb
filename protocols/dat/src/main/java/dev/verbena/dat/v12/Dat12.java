package dev.verbena.dat.v12;

import dev.verbena.dat.ApiVersion;
import dev.verbena.dat.InterfaceAdapter;
import dev.verbena.dat.Registry;
import dev.verbena.dat.RemoteTriplet;
import dev.verbena.dat.ThreadSafety;
import java.nio.ByteBuffer;

/** Where a program written for uDAPL 1.2 starts. */
public final class Dat12 {
  /** The size of a {@code DAT_RMR_TRIPLET}: key (4), padding (4), address (8), length (8). */
  public static final int TRIPLET_BYTES = 24;

  private Dat12() {}

  /** Opens a {@code u1.2} adapter of the {@linkplain Registry#system system's registry}. */
  public static InterfaceAdapter open(String name) {
    return open(Registry.system(), name);
  }

  /** Opens a {@code u1.2} adapter, as thread-safe as its entry says. */
  public static InterfaceAdapter open(Registry registry, String name) {
    return registry.open(registry.find(name, ApiVersion.V1_2));
  }

  /** Opens a {@code u1.2} adapter with the given thread safety, as {@code dat_ia_openv} does. */
  public static InterfaceAdapter open(Registry registry, String name, ThreadSafety safety) {
    return registry.open(registry.find(name, ApiVersion.V1_2, safety));
  }

  /** Puts a triplet into a buffer, in the buffer's byte order. */
  public static ByteBuffer putTriplet(ByteBuffer buffer, RemoteTriplet triplet) {
    return buffer
        .putInt(triplet.context())
        .putInt(0)
        .putLong(triplet.address())
        .putLong(triplet.length());
  }

  /** Gets a triplet from a buffer, in the buffer's byte order. */
  public static RemoteTriplet getTriplet(ByteBuffer buffer) {
    int context = buffer.getInt();
    buffer.getInt();
    return new RemoteTriplet(context, buffer.getLong(), buffer.getLong());
  }
}
