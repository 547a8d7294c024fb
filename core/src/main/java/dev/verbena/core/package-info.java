/**
 * RDMA verbs for Java. Start at {@link dev.verbena.core.Device}.
 *
 * <p>These rules hold for every type here:
 *
 * <ul>
 *   <li>Setup may allocate and throws {@link dev.verbena.core.RdmaException}. Posting and polling
 *       allocate nothing of their own; a full queue is {@code false} and a failed request is a
 *       completion.
 *   <li>Everything closes in any order, any number of times, from any thread. Closing something
 *       first closes whatever depends on it.
 *   <li>Every wait takes a timeout and can be interrupted.
 *   <li>Later releases may add methods to the interfaces and constants to the enums. Do not
 *       implement the former, unless they are functional, and give a {@code switch} over the latter
 *       a default.
 * </ul>
 */
@NullMarked
package dev.verbena.core;

import org.jspecify.annotations.NullMarked;
