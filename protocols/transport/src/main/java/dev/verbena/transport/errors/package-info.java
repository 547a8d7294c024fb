/** The words for the transport's failures. */
@NullMarked
package dev.verbena.transport.errors;

import org.jspecify.annotations.NullMarked;
