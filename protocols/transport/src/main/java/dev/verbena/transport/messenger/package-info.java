/** The messenger's wire format, and its sending and receiving halves. */
@NullMarked
package dev.verbena.transport.messenger;

import org.jspecify.annotations.NullMarked;
