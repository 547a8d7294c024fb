/** Which way a connection could move. */
@NullMarked
package dev.verbena.agent.ends;

import org.jspecify.annotations.NullMarked;
