/** Datagram endpoints and their address handles. */
@NullMarked
package dev.verbena.ibverbs.datagram;

import org.jspecify.annotations.NullMarked;
