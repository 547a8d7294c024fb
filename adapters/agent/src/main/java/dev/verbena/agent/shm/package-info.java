/** The shared memory that a connection uses beside its TCP stream. See docs/agent.md. */
@NullMarked
package dev.verbena.agent.shm;

import org.jspecify.annotations.NullMarked;
