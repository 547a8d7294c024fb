package dev.verbena.ibverbs.binding;

import static dev.verbena.ibverbs.binding.Constants.IBV_QP_INIT_ATTR_PD;
import static dev.verbena.ibverbs.binding.Constants.MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE;
import static dev.verbena.ibverbs.binding.Constants.MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS;

import dev.verbena.ibverbs.binding.Structs.IbvQpInitAttrEx;
import dev.verbena.ibverbs.binding.Structs.Mlx5dvQpInitAttr;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/**
 * The one thing that ConnectX cards need from their own library.
 *
 * <p>By default such a card puts a small message in its completion, and the provider copies it to
 * the posted address during the poll, whether or not the region still exists. That could write to
 * freed memory, so queue pairs are made with it turned off: see mlx5dv_create_qp(3).
 */
public final class Mlx5 {
  /** Loaded at the first card of that maker. It is the provider, so it is in memory already. */
  private static final Optional<SymbolLookup> LIBRARY = load();

  private Mlx5() {}

  /** Returns whether a device is this provider's, and not that of the maker's older cards. */
  public static boolean serves(long device) {
    return LIBRARY
        .filter(library -> library.find("mlx5dv_create_qp").isPresent())
        .flatMap(library -> library.find("mlx5dv_is_supported"))
        .filter(function -> (byte) Call.invoke(function, device) != 0)
        .isPresent();
  }

  /** Returns the queue pair, or the negated error number. Takes an {@code ibv_qp_init_attr_ex}. */
  public static long createQueuePair(long context, long pd, long attributes) {
    Memory.putInt(attributes + IbvQpInitAttrEx.COMP_MASK, IBV_QP_INIT_ATTR_PD);
    Memory.putLong(attributes + IbvQpInitAttrEx.PD, pd);
    try (Scratch scratch = new Scratch()) {
      long own = scratch.allocate(Mlx5dvQpInitAttr.SIZE);
      Memory.putLong(own + Mlx5dvQpInitAttr.COMP_MASK, MLX5DV_QP_INIT_ATTR_MASK_QP_CREATE_FLAGS);
      Memory.putInt(own + Mlx5dvQpInitAttr.CREATE_FLAGS, MLX5DV_QP_CREATE_DISABLE_SCATTER_TO_CQE);
      MemorySegment create = LIBRARY.orElseThrow().findOrThrow("mlx5dv_create_qp");
      return Call.pointerOf(Call.invoke(create, context, attributes, own));
    }
  }

  private static Optional<SymbolLookup> load() {
    try {
      return Optional.of(Libraries.open("libmlx5.so.1"));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }
}
