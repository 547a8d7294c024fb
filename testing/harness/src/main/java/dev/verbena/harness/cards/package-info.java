/**
 * Doubles of RDMA cards, in the place of libibverbs and librdmacm. They are written from the
 * libraries' manuals and the providers' known behaviour, and refuse what the hardware refuses. All
 * ends are in one JVM. Start at {@link dev.verbena.harness.cards.Fabric}.
 */
@NullMarked
package dev.verbena.harness.cards;

import org.jspecify.annotations.NullMarked;
