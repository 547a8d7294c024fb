/** Round trips under load, with blocking calls and default settings, on each layer and on TCP. */
@NullMarked
package dev.verbena.benchmarks.load;

import org.jspecify.annotations.NullMarked;
