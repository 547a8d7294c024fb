/** {@code verbena rping}, which speaks the protocol of librdmacm's tool of that name. */
@NullMarked
package dev.verbena.cli.rping;

import org.jspecify.annotations.NullMarked;
