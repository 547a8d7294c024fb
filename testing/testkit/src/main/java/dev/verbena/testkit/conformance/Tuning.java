package dev.verbena.testkit.conformance;

import dev.verbena.core.ConnectionOptions;
import java.io.Serializable;

/** Changes a connection's options, at either end. */
interface Tuning extends Serializable {
  Tuning NONE = (_, options) -> options;

  ConnectionOptions apply(End end, ConnectionOptions options);
}
