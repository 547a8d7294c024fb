package dev.verbena.sdp.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.harness.Seeds;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RulesTest {
  private static final String TEXT =
      """
      # The JDK's form, and then OFED's.
      bind 192.0.2.1 *
      connect 192.0.2.0/24 1024-*
      log min-level 9 destination file libsdp.log
      use tcp server other* *:*
      use both listen ja?a *:8000-8010
      use sdp client * 198.51.100.7:80
      """;

  static Stream<String> asPeopleSaveIt() {
    return Stream.of(
        TEXT,
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        TEXT.strip(),
        TEXT.replace(' ', '\t'),
        TEXT.replace("\n", "  # why\n\n"));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void theFirstRuleThatCoversAnAddressDecides(String text) throws IOException {
    Rules rules = parse(text);
    assertEquals(
        List.of(Route.SDP, Route.BOTH, Route.TCP),
        Stream.of(at("192.0.2.1", 8000), at("192.0.2.2", 8010), at("192.0.2.2", 8011))
            .map(rules::toListen)
            .toList());
    assertEquals(
        List.of(Route.SDP, Route.TCP, Route.TCP, Route.SDP),
        Stream.of(
                at("192.0.2.255", 1024),
                at("192.0.2.9", 1023),
                at("192.0.3.1", 2000),
                at("198.51.100.7", 80))
            .map(rules::toConnect)
            .toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bind",
        "bind * 70000",
        "connect 192.0.2.0/33 *",
        "connect * 9-1",
        "use udp server * *:*",
        "use sdp both * *:*",
        "use sdp client * *:",
        "connect 10.1 *",
        "log destination file",
        "listen * *"
      })
  void aBadLineIsNamedWithItsNumber(String line) {
    String message = assertThrows(IOException.class, () -> parse("\n" + line)).getMessage();
    assertTrue(message.startsWith("sdp.conf, line 2: ") && message.endsWith(line), message);
  }

  @ParameterizedTest
  @CsvSource({
    "bind 192.0.2.1 *,              SDP, TCP, SDP, true",
    "bind 192.0.2.1 1-,             SDP, TCP, TCP, true",
    "connect 192.0.2.0/25 -80,      TCP, SDP, TCP, true",
    "connect 192.0.2.128/25 *,      TCP, TCP, TCP, true",
    "bind 0.0.0.0 *,                TCP, TCP, TCP, true",
    "use sdp server * 0.0.0.0:*,    SDP, TCP, TCP, true",
    "use sdp client * *:80,         TCP, SDP, SDP, true",
    "use sdp client other *:80,     TCP, TCP, TCP, false",
    "use both client * *:80,        TCP, BOTH, BOTH, false",
    "use tcp client * *:80,         BOTH, TCP, TCP, false",
    "use tcp client other *:80,     BOTH, BOTH, BOTH, false",
    "log min-level 9,               TCP, TCP, TCP, false"
  })
  void aRuleMeansWhatItDoesToTheJdkOrToLibsdp(
      String line, Route server, Route client, Route boundClient, boolean strict)
      throws IOException {
    Rules rules = parse(line);
    assertEquals(server, rules.toListen(at("192.0.2.1", 80)));
    assertEquals(client, rules.toConnect(at("192.0.2.2", 80)));
    assertEquals(boundClient, rules.toConnect(at("192.0.2.1", 0), at("192.0.2.2", 80)));
    assertEquals(strict, rules.hasStrictRule());
  }

  @Test
  void aProgramsPatternMatchesAsTheJdksGlobDoes() {
    List<String> parts = List.of("a", "b", "c", "*", "?", "[ab]", "[!a]", "[b-c]");
    Seeds.each(
        500,
        random -> {
          String glob = pick(random, parts);
          String name = pick(random, parts.subList(0, 3));
          assertEquals(
              FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(Path.of(name)),
              Glob.matches(glob, name),
              glob + " on " + name);
        });
  }

  private static String pick(RandomGenerator random, List<String> parts) {
    return random
        .ints(random.nextInt(1, 5), 0, parts.size())
        .mapToObj(parts::get)
        .collect(Collectors.joining());
  }

  private static Rules parse(String text) throws IOException {
    return Rules.parse("sdp.conf", text, List.of("java"));
  }

  private static InetSocketAddress at(String host, int port) {
    return new InetSocketAddress(InetAddress.ofLiteral(host), port);
  }

  @Test
  void anEndlessFileIsRefusedByName() {
    String message =
        assertThrows(IOException.class, () -> Rules.read(Path.of("/dev/zero"))).getMessage();
    assertTrue(message.contains("/dev/zero") && message.contains("1 MiB"), message);
  }
}
