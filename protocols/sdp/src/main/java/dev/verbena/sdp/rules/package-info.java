/** Reads the files that say which sockets use SDP: the JDK's sdp.conf and OFED's libsdp.conf. */
@NullMarked
package dev.verbena.sdp.rules;

import org.jspecify.annotations.NullMarked;
