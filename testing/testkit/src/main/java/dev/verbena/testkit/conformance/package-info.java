/**
 * What every device must do. Start at {@link dev.verbena.testkit.conformance.DeviceConformance}.
 *
 * <p>Each {@code *Tests} class is one topic. A test works the near end directly and sends lambdas
 * to the far end, which is a thread of this JVM in one run and a child JVM in the other. Those
 * lambdas are serialised, so they may capture values but not the test or anything of the near end.
 */
@NullMarked
package dev.verbena.testkit.conformance;

import org.jspecify.annotations.NullMarked;
