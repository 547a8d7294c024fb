package dev.verbena.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

final class QueuePairTableTest {
  @Test
  void itAgreesWithAMap() {
    long seed = Long.getLong("verbena.seed", new SplittableRandom().nextInt(1 << 30));
    System.out.println("Seeded with -Dverbena.seed=" + seed);
    SplittableRandom random = new SplittableRandom(seed);
    QueuePairTable<Object> table = new QueuePairTable<>();
    Map<Integer, Object> expected = new HashMap<>();
    for (int step = 0; step < 50_000; step++) {
      int number = step / 100 + random.nextInt(200);
      Object other = new Object();
      if (random.nextInt(3) == 0) {
        table.put(number, other);
        expected.put(number, other);
      } else {
        Object value = random.nextBoolean() ? other : expected.getOrDefault(number, other);
        table.remove(number, value);
        expected.remove(number, value);
      }
      int asked = random.nextInt(700);
      assertSame(expected.get(asked), table.get(asked));
      assertEquals(expected.size(), table.size());
    }
  }
}
