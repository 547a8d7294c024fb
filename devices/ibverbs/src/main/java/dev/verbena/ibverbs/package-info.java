/**
 * Real cards, through libibverbs and librdmacm.
 *
 * <p>Locks are taken in this order: the device's setup lock, a queue pair owner's, the lock of a
 * send or receive queue, that of a completion queue, that of a shared receive queue. The user's
 * callbacks run under none but the first.
 */
@NullMarked
package dev.verbena.ibverbs;

import org.jspecify.annotations.NullMarked;
