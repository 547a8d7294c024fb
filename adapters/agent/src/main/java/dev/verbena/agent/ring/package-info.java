/** The rings that a connection uses beside its TCP stream. See docs/agent.md. */
@NullMarked
package dev.verbena.agent.ring;

import org.jspecify.annotations.NullMarked;
