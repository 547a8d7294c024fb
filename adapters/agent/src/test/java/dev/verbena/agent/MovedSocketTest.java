package dev.verbena.agent;

import static dev.verbena.agent.Jvms.AGENT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Seeds;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class MovedSocketTest {
  @RegisterExtension final Jvms jvms = new Jvms();

  @Test
  void itDoesWhatTheJdksOwnSocketDoes() throws Exception {
    String expected = jvms.run(List.of(), Contracts.class);
    assertTrue(expected.contains("socket half-close: [question, answer, "), expected);
    assertEquals(expected, jvms.run(List.of(AGENT), Contracts.class));
  }

  @Test
  void everyByteArrivesInOrderHoweverItIsWrittenAndAwaited() throws Exception {
    List<String> fastBytes =
        jvms.run(List.of(AGENT), RandomStreams.class, Seeds.first(), Seeds.effort(4000))
            .lines()
            .toList();
    assertEquals(4, fastBytes.size(), fastBytes::toString);
    fastBytes.forEach(count -> assertTrue(Long.parseLong(count) > 0, fastBytes::toString));
  }

  @Test
  void nettyKeepsItsNativeTransportAndMovesToo() throws Exception {
    List<String> flags = List.of(AGENT, "--enable-native-access=ALL-UNNAMED");
    assertEquals("shm true false", jvms.run(flags, NettyEcho.class));
  }
}
