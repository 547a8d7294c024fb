/**
 * The Java programs that are measured, each in a JVM of its own. A server prints {@code ready} and
 * how to reach it, and runs until its input closes. A client prints {@code figure} and a number.
 */
@NullMarked
package dev.verbena.benchmarks.programs;

import org.jspecify.annotations.NullMarked;
