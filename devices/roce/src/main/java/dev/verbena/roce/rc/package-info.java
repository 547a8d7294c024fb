/**
 * The reliable transport (IBTA volume 1, 9.7). Packets and the time go in; packets and completions
 * come out. It owns no socket, thread or clock, and runs under its connection's lock.
 *
 * <p>Sequence numbers are counted in 64 bits, and cut to 24 only on the wire.
 */
@NullMarked
package dev.verbena.roce.rc;

import org.jspecify.annotations.NullMarked;
