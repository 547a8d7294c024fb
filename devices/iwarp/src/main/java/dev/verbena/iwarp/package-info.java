/** The {@code iwarp} device: the sockets, timers and setup around the protocol's engine. */
@NullMarked
package dev.verbena.iwarp;

import org.jspecify.annotations.NullMarked;
