/** A queue pair from its making to its end, and its memory windows. */
@NullMarked
package dev.verbena.ibverbs.qp;

import org.jspecify.annotations.NullMarked;
