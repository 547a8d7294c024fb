/** The servers and clients that are measured. They use no class of verbena's libraries. */
@NullMarked
package dev.verbena.programs.workloads;

import org.jspecify.annotations.NullMarked;
