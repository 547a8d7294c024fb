/**
 * The objects that DAT 1.2 and 2.0 share, and the registry. A program opens its adapter with {@link
 * dev.verbena.dat.v12.Dat12} or {@link dev.verbena.dat.v20.Dat20}.
 *
 * <p>Where C returns an error, a method throws {@link dev.verbena.dat.DatException}; a full queue,
 * an empty one and a timeout are values. Posting and dequeuing allocate nothing.
 *
 * <p>Later releases may add methods to the interfaces and constants to the enums. Do not implement
 * the former, and give a {@code switch} over the latter a default.
 */
@NullMarked
package dev.verbena.dat;

import org.jspecify.annotations.NullMarked;
