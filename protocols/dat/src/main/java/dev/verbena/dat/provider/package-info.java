/**
 * The one implementation behind both versions. One lock for each adapter covers setup, closing and
 * the endpoints' states; posting and dequeuing do not take it.
 */
@NullMarked
package dev.verbena.dat.provider;

import org.jspecify.annotations.NullMarked;
