/** The RDS tools. */
@NullMarked
package dev.verbena.cli.rds;

import org.jspecify.annotations.NullMarked;
