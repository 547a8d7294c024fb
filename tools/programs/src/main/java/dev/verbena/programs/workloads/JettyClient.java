package dev.verbena.programs.workloads;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;

/** Fetches from a {@link JettyServer} with the JDK's {@code HttpClient}. */
public final class JettyClient {
  private JettyClient() {}

  public static void main(String[] arguments) throws Exception {
    String site = "http://127.0.0.1:" + arguments[0] + "/";
    try (HttpClient client = HttpClient.newHttpClient()) {
      Meter meter = new Meter();
      meter.measure(Figure.operations("small requests", 1), () -> gets(client, site, 128));
      meter.measure(Figure.operations("small requests", 16), () -> gets(client, site, 128));
      meter.measure(Figure.bytes("1 MiB responses"), () -> gets(client, site, 1 << 20));
    }
  }

  private static Meter.Operation gets(HttpClient client, String site, int size) {
    HttpRequest request = HttpRequest.newBuilder(URI.create(site + size)).build();
    byte[] expected = Meter.data(size);
    return () -> {
      byte[] body = client.send(request, BodyHandlers.ofByteArray()).body();
      Meter.check(Arrays.equals(expected, body), "a response's body");
      return size;
    };
  }
}
