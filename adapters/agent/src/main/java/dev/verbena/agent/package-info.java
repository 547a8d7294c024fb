/** The Java agent that puts a program's sockets on SDP. */
@NullMarked
package dev.verbena.agent;

import org.jspecify.annotations.NullMarked;
