package dev.verbena.cli.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

final class ConvertersTest {
  @ParameterizedTest
  @CsvSource({"0,0", "4096,4096", "4k,4096", "4KB,4096", "1MiB,1048576", "5g,5368709120", "7b,7"})
  void sizesTakeBinaryUnits(String text, long bytes) {
    assertEquals(bytes, new Sizes().convert(text));
    assertEquals(bytes, new Sizes().convert(Sizes.text(bytes)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-1", "1.5M", "1x", "9999999999999g", "99999999999999999999"})
  void otherSizesAreRefused(String text) {
    assertThrows(TypeConversionException.class, () -> new Sizes().convert(text));
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1:7471,127.0.0.1,7471", "[::1]:0,::1,0"})
  void anAddressIsAHostAndAPort(String text, String host, int port) {
    InetSocketAddress read = new Addresses().convert(text);
    assertEquals(
        new InetSocketAddress(host, port), Addresses.resolve(read.getHostString(), read.getPort()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", ":1", "::1:7471", "host:65536", "host:-1"})
  void otherAddressesAreRefused(String text) {
    assertThrows(TypeConversionException.class, () -> new Addresses().convert(text));
  }
}
