/** Strict rules, whose sockets speak SDP and never TCP. */
@NullMarked
package dev.verbena.agent.strict;

import org.jspecify.annotations.NullMarked;
