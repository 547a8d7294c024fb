/** Hands tests two connected ends. Start at {@link dev.verbena.testkit.WithConnectedPair}. */
@NullMarked
package dev.verbena.testkit;

import org.jspecify.annotations.NullMarked;
