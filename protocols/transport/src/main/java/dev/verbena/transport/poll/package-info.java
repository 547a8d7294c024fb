/** The thread that runs a transport's completions, and the rule that it must not block. */
@NullMarked
package dev.verbena.transport.poll;

import org.jspecify.annotations.NullMarked;
