package dev.verbena.rds.engine;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The addresses of one peer's sockets, each made once so that a message allocates nothing. */
final class Senders {
  private static final int PAGE = 256;

  private static final class Page {
    final @Nullable InetSocketAddress[] senders = new InetSocketAddress[PAGE];
  }

  private final InetAddress peer;
  private final @Nullable Page[] pages = new Page[PAGE];

  Senders(InetAddress peer) {
    this.peer = peer;
  }

  InetSocketAddress at(int port) {
    Page page = pages[port / PAGE];
    if (page == null) {
      page = new Page();
      pages[port / PAGE] = page;
    }
    InetSocketAddress sender = page.senders[port % PAGE];
    if (sender == null) {
      sender = new InetSocketAddress(peer, port);
      page.senders[port % PAGE] = sender;
    }
    return sender;
  }
}
