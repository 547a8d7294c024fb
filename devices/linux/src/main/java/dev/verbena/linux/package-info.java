/**
 * Linux system calls through the C library, for x86-64 and AArch64. Pointers cross as {@code long}
 * so that a call allocates nothing. No signal handler is installed.
 */
@NullMarked
package dev.verbena.linux;

import org.jspecify.annotations.NullMarked;
