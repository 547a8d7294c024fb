/** Runs the conformance suite and a short benchmark on one device, and writes a report. */
@NullMarked
package dev.verbena.cli.selftest;

import org.jspecify.annotations.NullMarked;
