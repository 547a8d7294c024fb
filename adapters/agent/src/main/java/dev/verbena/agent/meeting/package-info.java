/** How the two ends of a TCP connection find each other and agree on shared memory. */
@NullMarked
package dev.verbena.agent.meeting;

import org.jspecify.annotations.NullMarked;
