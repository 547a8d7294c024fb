package dev.verbena.interop.transport;

import dev.verbena.interop.lab.Capture;
import dev.verbena.interop.lab.Lab;
import dev.verbena.interop.lab.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingInteropTest {
  @Test
  void wiresharkOpensWhatRmitmWrites(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("a.pcap");
    String port = "listening on \\S+:(\\d+) ";
    try (Program server = Lab.verbenaHere("rcat -s -d -p 0");
        Program relay =
            Lab.verbenaHere(
                "rmitm -s 127.0.0.1:0 -f "
                    + file
                    + " -c 127.0.0.1:"
                    + server.awaitOutput(port).group(1))) {
      Lab.host(
              Lab.join(
                  List.of("sh", "-c", "seq 5000 | \"$@\"", "sh"),
                  Lab.verbena("rcat", "-c", "127.0.0.1", "-p", relay.awaitOutput(port).group(1))))
          .finish();
      relay.finish();
    }
    Capture.assertShows(Capture.decode(file), "RC Send First", "RC Send Last", "RC Send Only");
  }
}
