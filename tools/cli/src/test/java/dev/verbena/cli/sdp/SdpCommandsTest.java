package dev.verbena.cli.sdp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.cli.Verbena;
import java.io.File;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SdpCommandsTest {
  @ParameterizedTest
  @ValueSource(strings = {"--device shm", "--device iwarp", "--device roce", "--tcp"})
  void sdptestCountsTheSameAtBothEnds(String way) throws Exception {
    try (Verbena server = Verbena.start("sdptest 3000 0 " + way)) {
      String output =
          Verbena.succeed(
              "sdptest 5k 127.0.0.1 " + server.awaitPort() + " 3 10 --seconds 0.3 " + way);
      Matcher sent =
          Pattern.compile("sent and verified ([1-9]\\d* bytes on 3 connections)").matcher(output);
      assertTrue(sent.find(), output);
      assertTrue(
          server.interrupt().expect(0).out().contains("received " + sent.group(1)),
          server::toString);
    }
  }

  @Test
  void echoGivesBackItsInputAndSdptestSeesThatItIsNoServerOfItsOwn() throws Exception {
    File input = new File("pom.xml");
    try (Verbena server = Verbena.start("echo -s -p 0");
        Verbena client =
            Verbena.start(
                "echo -c localhost -p " + server.awaitPort(),
                builder -> builder.redirectInput(input))) {
      assertEquals(Files.readString(input.toPath()), client.expect(0).out());
      Verbena.refuse(
          "sdptest 8 localhost " + server.awaitPort() + " 1 1000 --seconds 0.05",
          1,
          "did not confirm");
    }
  }

  @Test
  void mistakesAreExplained() throws Exception {
    Verbena.refuse("sdptest 8", 2, "SIZE PORT");
    Verbena.refuse("sdptest 8 localhost 1 none 0", 2, "THREADS");
    Verbena.refuse("echo -c 127.0.0.1 -p 1", 1, "nobody listens");
  }
}
