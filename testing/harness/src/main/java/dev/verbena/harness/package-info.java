/** What the project's own tests share. It is not released. */
@NullMarked
package dev.verbena.harness;

import org.jspecify.annotations.NullMarked;
