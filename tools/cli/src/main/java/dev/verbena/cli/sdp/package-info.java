/** The stream sockets' tools. */
@NullMarked
package dev.verbena.cli.sdp;

import org.jspecify.annotations.NullMarked;
