/**
 * What the diverted calls reach first: the state of each socket and selector. These classes are
 * defined in the boot loader at start, so they use nothing else of verbena.
 */
@NullMarked
package dev.verbena.agent.boot;

import org.jspecify.annotations.NullMarked;
