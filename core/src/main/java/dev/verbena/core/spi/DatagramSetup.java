package dev.verbena.core.spi;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.DatagramOptions;
import java.net.InetAddress;

/**
 * What a datagram endpoint is made from.
 *
 * @param queues its domain and queues, checked and reserved just as a connection's are
 */
public record DatagramSetup(ConnectionSetup queues, InetAddress address, DatagramOptions options) {
  static ConnectionOptions queueOptions(DatagramOptions asked) {
    ConnectionOptions options =
        ConnectionOptions.defaults()
            .sendDepth(asked.sendDepth())
            .receiveDepth(asked.receiveDepth())
            .maxPieces(asked.maxPieces())
            .maxInline(asked.maxInline())
            .trafficClass(asked.trafficClass())
            .serviceLevel(asked.serviceLevel());
    options = asked.domain().map(options::domain).orElse(options);
    options = asked.sendCompletions().map(options::sendCompletions).orElse(options);
    options = asked.receiveCompletions().map(options::receiveCompletions).orElse(options);
    return asked.sharedReceives().map(options::sharedReceives).orElse(options);
  }
}
