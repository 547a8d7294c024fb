/** Tests against Linux's own RDMA stack. {@code testing/interop/run} runs them inside the lab. */
@NullMarked
package dev.verbena.interop;

import org.jspecify.annotations.NullMarked;
