/** RoCEv2's packets: the transport headers, the invariant CRC and management datagrams. */
@NullMarked
package dev.verbena.roce.wire;

import org.jspecify.annotations.NullMarked;
