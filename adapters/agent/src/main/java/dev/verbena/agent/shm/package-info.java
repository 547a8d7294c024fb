/** Moves a connection within one host to shared memory. */
@NullMarked
package dev.verbena.agent.shm;

import org.jspecify.annotations.NullMarked;
