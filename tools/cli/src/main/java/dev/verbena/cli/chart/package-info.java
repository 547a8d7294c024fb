/** Draws results as SVG, with no script and nothing fetched. */
@NullMarked
package dev.verbena.cli.chart;

import org.jspecify.annotations.NullMarked;
