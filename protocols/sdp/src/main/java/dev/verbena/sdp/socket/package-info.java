/** What stands behind a {@code Socket} and a {@code ServerSocket}. */
@NullMarked
package dev.verbena.sdp.socket;

import org.jspecify.annotations.NullMarked;
