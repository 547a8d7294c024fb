/** Runs tests inside the lab's network, and programs on either side of it. */
@NullMarked
package dev.verbena.interop.lab;

import org.jspecify.annotations.NullMarked;
