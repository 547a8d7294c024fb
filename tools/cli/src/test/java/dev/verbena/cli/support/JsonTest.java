package dev.verbena.cli.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class JsonTest {
  @Test
  void figuresHaveSixDigitsAndNoExponentAndTextIsAscii() {
    assertEquals(
        """
        {"big":12345700,"small":0.0000001,"none":null,"count":9007199254740993,\
        "text":"\\"\\u00B5\\\\\\n","list":[true,{"a":1}]}\
        """,
        new Json()
            .put("big", 12345678.9)
            .put("small", 1e-7)
            .put("none", Double.POSITIVE_INFINITY)
            .put("count", 9007199254740993L)
            .put("text", "\"µ\\\n")
            .put("list", List.of(true, new Json().put("a", 1)))
            .toString());
  }

  @Test
  void aResultThatVersionOneStoredOpensWhole() throws IOException {
    String stored =
        """
        {"op":"send","device":"shm","latency":true,"size":8,"depth":1,"batch":1,\
        "iterations":3000000000,"seconds":1.00012,"gb_per_s":0.0331,"mops":4.1375,\
        "mean_us":0.241692,"p50_us":0.23,"p99_us":0.4,"p999_us":null,\
        "allocated_bytes_per_op":0.0000012,"staged_bytes":0,"verified":true}\
        """;
    Json result = Json.parse(stored);
    assertEquals(0.241692, result.get("mean_us", Number.class).doubleValue());
    assertEquals(stored, result.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "{\"a\":", "{\"a\":[1", "{\"a\":\"1\"}", "{\"b\":{\"a\":1}}"})
  void whatHoldsNoSuchNumberIsRefused(String text) {
    assertThrows(IOException.class, () -> Json.parse(text).get("a", Number.class));
  }
}
