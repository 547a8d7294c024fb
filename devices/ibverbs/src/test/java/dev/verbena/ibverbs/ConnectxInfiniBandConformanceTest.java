package dev.verbena.ibverbs;

import dev.verbena.harness.cards.Model;
import org.junit.jupiter.api.BeforeAll;

final class ConnectxInfiniBandConformanceTest extends CardConformance {
  @BeforeAll
  static void install() {
    install(Model.CONNECTX_INFINIBAND);
  }
}
