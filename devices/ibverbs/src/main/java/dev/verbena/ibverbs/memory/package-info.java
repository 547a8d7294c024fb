/** Protection domains and memory regions. */
@NullMarked
package dev.verbena.ibverbs.memory;

import org.jspecify.annotations.NullMarked;
