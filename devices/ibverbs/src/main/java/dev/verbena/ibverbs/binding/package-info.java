/** The C interface of libibverbs and librdmacm, and the words for its failures. */
@NullMarked
package dev.verbena.ibverbs.binding;

import org.jspecify.annotations.NullMarked;
