package dev.verbena.cli.support;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One JSON object on one line of ASCII, with its keys in the order of adding. */
public final class Json {
  private static final MathContext DIGITS = new MathContext(6);
  private static final JsonFactory JACKSON =
      new JsonFactoryBuilder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  private final Map<String, Object> members = new LinkedHashMap<>();

  /** Reads the object that a text starts with. A null becomes NaN, which is written as null. */
  public static Json parse(String text) throws IOException {
    try (JsonParser in = JACKSON.createParser(text)) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("This is not a JSON object: " + text);
      }
      return (Json) read(in);
    }
  }

  /** Adds a boolean, a number, a collection or another object. Anything else becomes a string. */
  public Json put(String key, Object value) {
    members.put(key, value);
    return this;
  }

  /** Returns a member, which must be there and of that type. */
  public <T> T get(String key, Class<T> type) throws IOException {
    Object value = members.get(key);
    if (value == null || !type.isInstance(value)) {
      throw new IOException("There is no %s '%s' in %s".formatted(type.getSimpleName(), key, this));
    }
    return type.cast(value);
  }

  @Override
  public String toString() {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JACKSON.createGenerator(text)) {
      write(out, this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator out, Object value) throws IOException {
    switch (value) {
      case Json object -> {
        out.writeStartObject();
        for (Map.Entry<String, Object> member : object.members.entrySet()) {
          out.writeFieldName(member.getKey());
          write(out, member.getValue());
        }
        out.writeEndObject();
      }
      case Collection<?> items -> {
        out.writeStartArray();
        for (Object item : items) {
          write(out, item);
        }
        out.writeEndArray();
      }
      case Double number when !Double.isFinite(number) -> out.writeNull();
      case Double number -> out.writeNumber(new BigDecimal(number, DIGITS).stripTrailingZeros());
      case Number _, Boolean _ -> out.writeObject(value);
      default -> out.writeString(value.toString());
    }
  }

  private static Object read(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_OBJECT -> {
        Json object = new Json();
        for (String key; (key = in.nextFieldName()) != null; object.put(key, read(in))) {
          in.nextToken();
        }
        yield object;
      }
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(in));
        }
        yield items;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> in.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
      case VALUE_NULL -> Double.NaN;
      default -> in.getText();
    };
  }
}
