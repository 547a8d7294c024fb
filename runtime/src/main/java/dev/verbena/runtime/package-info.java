/** Waiting, the event loop, timers, slot rings and credit windows. */
@NullMarked
package dev.verbena.runtime;

import org.jspecify.annotations.NullMarked;
