package dev.verbena.cli.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Main;
import dev.verbena.harness.ChildJvm;
import dev.verbena.harness.cards.Fabric;
import dev.verbena.harness.cards.Model;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code doctor} says on the doubles of cards. */
final class DoctorOnCardsTest {
  @Test
  void bothPortsOfACardPassTheTrialAndTheLimitIsNamed() throws Exception {
    try (ChildJvm doctor = doctor(Model.CONNECTX_ROCE)) {
      for (String card : List.of("mlx5_0", "mlx5_1")) {
        assertNext(doctor, "ok           ibverbs:" + card);
        assertNext(doctor, "The locked-memory limit is 8388608 bytes");
        assertNext(doctor, "ulimit -l unlimited");
      }
      assertEquals(0, doctor.awaitExit());
    }
  }

  @Test
  void anEfaIsSaidNotToBeServed() throws Exception {
    try (ChildJvm doctor = doctor(Model.EFA)) {
      assertNext(doctor, "is an EFA, which is not served");
      assertNext(doctor, "Use the iwarp device");
      assertEquals(1, doctor.awaitExit());
    }
  }

  private static ChildJvm doctor(Model model) throws Exception {
    List<String> launcher =
        List.of("env", "JDK_JAVA_OPTIONS=" + String.join(" ", Fabric.jvmOptions(model)));
    ChildJvm doctor = new ChildJvm(launcher, Main.class, "doctor", "--device", "ibverbs");
    assertNext(doctor, "Java ");
    return doctor;
  }

  private static void assertNext(ChildJvm doctor, String words) throws Exception {
    String line = doctor.readLine();
    assertTrue(line.contains(words), line);
  }
}
