package dev.verbena.examples;

import dev.verbena.core.Completion;
import dev.verbena.core.CompletionQueue;
import dev.verbena.core.Connection;
import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.ConnectionRequest;
import dev.verbena.core.Device;
import dev.verbena.core.Listener;
import dev.verbena.core.Region;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One thread serves many connections from a {@link Selector}, which could hold sockets too. */
final class EventLoop {
  private static final List<String> GUESTS = List.of("north", "east", "south");

  private final Set<String> greetings = new TreeSet<>();

  void main(String[] args) throws IOException {
    try (Selector selector = Selector.open();
        Device device = Device.open(args.length > 0 ? args[0] : "shm")) {
      Listener listener = device.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      CompletionQueue completions = device.newCompletionQueue(2 * GUESTS.size());
      var options =
          ConnectionOptions.defaults().completions(completions).sendDepth(1).receiveDepth(1);
      GUESTS.forEach(guest -> visit(device, listener.address(), "Hello from the " + guest));

      listener.onReady(selector::wakeup);
      completions.onReady(selector::wakeup);
      while (greetings.size() < GUESTS.size()) {
        if (listener.arm() && completions.arm()) {
          selector.select();
        }
        listener.poll().ifPresent(request -> admit(device.newConnection(options), request));
        completions.poll(this::greeted);
      }
      greetings.forEach(IO::println);
    }
  }

  private static void admit(Connection peer, ConnectionRequest request) {
    Region inbox = peer.domain().allocate(64);
    peer.attach(inbox);
    if (!peer.receive(0, inbox)) {
      throw new IllegalStateException("The receive queue is full");
    }
    // If this fails, the receive is flushed, and its completion says why.
    var _ = peer.acceptAsync(request);
  }

  private void greeted(Completion completion) {
    completion.check();
    if (completion.connection().attachment() instanceof Region inbox) {
      greetings.add(inbox.memory().getString(0));
    }
  }

  private static void visit(Device device, InetSocketAddress server, String greeting) {
    Region message = device.domain().allocate(64);
    message.memory().setString(0, greeting);
    var _ =
        device
            .newConnection(ConnectionOptions.defaults())
            .connectAsync(server)
            .thenAccept(
                peer -> {
                  if (!peer.work(0).data(message).send()) {
                    throw new IllegalStateException("The send queue is full");
                  }
                });
  }
}
