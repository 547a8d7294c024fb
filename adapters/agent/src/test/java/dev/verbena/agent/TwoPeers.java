package dev.verbena.agent;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test with a {@link Peer} at each end of one connection. */
abstract class TwoPeers {
  @RegisterExtension final Jvms jvms = new Jvms();

  Process server;
  Process client;
  String serverPort;
  String clientPort;

  void connect(List<String> serverFlags, List<String> clientFlags) throws IOException {
    server = jvms.start(serverFlags, Peer.class);
    serverPort = server.inputReader().readLine();
    client = jvms.start(clientFlags, Peer.class, serverPort);
    clientPort = client.inputReader().readLine();
  }

  void move() throws IOException {
    do {
      both("exchange 200", "exchange 200");
    } while (ask(server, "path").equals("tcp") || ask(client, "path").equals("tcp"));
    both("exchange 10", "exchange 10");
  }

  void both(String toServer, String toClient) throws IOException {
    Jvms.tell(server, toServer);
    assertTrue(ask(client, toClient).matches("done|\\d+"));
    assertTrue(server.inputReader().readLine().matches("done|\\d+"));
  }

  static String reason(Process peer) throws IOException {
    String reason;
    do {
      reason = ask(peer, "reason");
    } while (reason.contains("traffic"));
    return reason;
  }

  static String ask(Process peer, String command) throws IOException {
    Jvms.tell(peer, command);
    return peer.inputReader().readLine();
  }
}
