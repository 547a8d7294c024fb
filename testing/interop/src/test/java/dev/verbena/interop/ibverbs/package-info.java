/** The {@code ibverbs} device on the kernel's software cards. */
@NullMarked
package dev.verbena.interop.ibverbs;

import org.jspecify.annotations.NullMarked;
