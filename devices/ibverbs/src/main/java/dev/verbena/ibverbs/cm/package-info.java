/** Listening and connecting, through the connection manager. */
@NullMarked
package dev.verbena.ibverbs.cm;

import org.jspecify.annotations.NullMarked;
