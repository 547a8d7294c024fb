package dev.verbena.cli.transport;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbena.cli.support.Background;
import dev.verbena.core.RdmaException;
import dev.verbena.transport.Buffer;
import dev.verbena.transport.OnError;
import dev.verbena.transport.OnSuccess;
import dev.verbena.transport.Peer;
import dev.verbena.transport.Transport;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * rcat's protocol. As in mooshika, each message is answered with one zero byte before the next is
 * sent, and an empty one is answered and prints nothing.
 *
 * <p>So empty messages can say what mooshika cannot. The first says that this end uses them. Each
 * later one is an escape: another empty message after it is the end of the input, and anything else
 * stands for one zero byte, which by itself would be taken for an answer.
 */
final class Pipe {
  /** How long a terminal that has given nothing is waited for, once the peer's data has ended. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private enum News {
    SENT_ALL,
    QUIT,
    DISCONNECTED
  }

  private final Buffer outgoing;
  private final Buffer answer;
  private final List<Buffer> incoming;
  private final int blockSize;
  private final boolean isServer;
  private final boolean inputIsTerminal;
  private final @Nullable Duration quitAfter;

  /** Messages, news and failures. The receives bound it. */
  private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

  private final Semaphore answers = new Semaphore(0);
  private final CountDownLatch peerEnded = new CountDownLatch(1);
  private final AtomicBoolean inputClaimed = new AtomicBoolean();
  private final AtomicLong sent = new AtomicLong();
  private volatile boolean peerEscapes;
  private volatile boolean dataUnanswered;
  private boolean escaped;
  private long received;

  /**
   * With {@code quitAfter}, the peer's data is awaited only that long after the end of the input.
   */
  Pipe(
      Transport transport,
      int blockSize,
      boolean isServer,
      boolean inputIsTerminal,
      @Nullable Duration quitAfter) {
    this.inputIsTerminal = inputIsTerminal;
    this.quitAfter = quitAfter;
    this.isServer = isServer;
    this.blockSize = blockSize;
    outgoing = transport.allocate(blockSize);
    answer = transport.allocate(1);
    int room = Math.max(blockSize, PeerSetup.LARGEST);
    incoming = Stream.generate(() -> transport.allocate(room)).limit(3).toList();
  }

  void prepare(Peer peer) {
    incoming.forEach(buffer -> listen(peer, buffer));
    requireRoom(peer.send(answer.slice(0, 0), OnSuccess.ignore(), OnError.ignore()));
    peer.onDisconnect(_ -> events.add(News.DISCONNECTED));
  }

  /** Returns once both directions have ended. */
  void run(Peer peer, InputStream in, OutputStream out)
      throws IOException, InterruptedException, ExecutionException {
    inBackground(() -> pump(peer, in));
    for (boolean sentAll = false; !sentAll || (peerEscapes && peerEnded.getCount() > 0); ) {
      switch (events.take()) {
        case Buffer message -> take(peer, message, out);
        case News.SENT_ALL -> sentAll = true;
        case News.QUIT -> {
          return;
        }
        case Throwable failure -> throw new ExecutionException(failure);
        default -> {
          // mooshika ends its input by disconnecting.
          if (peer.failure().isPresent()
              || dataUnanswered
              || (peerEscapes && peerEnded.getCount() > 0)) {
            throw PeerSetup.cutShort(peer);
          }
          return;
        }
      }
    }
  }

  String totals() {
    return "sent " + sent + " bytes, received " + received;
  }

  private void listen(Peer peer, Buffer buffer) {
    requireRoom(peer.receive(buffer, this::arrived, OnError.ignore()));
  }

  /** A peer that waits for each answer, as it must, never fills a queue. */
  private void requireRoom(boolean posted) {
    if (!posted) {
      events.add(new IOException("The peer sent more messages than were answered. Is it an rcat?"));
    }
  }

  private void arrived(Peer peer, Buffer message) {
    if (isLoneZero(message)) {
      listen(peer, message);
      dataUnanswered = false;
      answers.release();
    } else if (!peerEscapes && message.length() == 0) {
      peerEscapes = true;
      acknowledge(peer, message);
    } else {
      events.add(message);
    }
  }

  private void take(Peer peer, Buffer message, OutputStream out) throws IOException {
    boolean empty = message.length() == 0;
    boolean last = escaped && empty;
    if (!empty) {
      byte[] bytes = escaped ? new byte[1] : message.bytes();
      out.write(bytes);
      received += bytes.length;
    }
    escaped = empty && !escaped;
    try {
      acknowledge(peer, message);
    } catch (RdmaException _) {
      // The news of the disconnect follows.
    }
    if (last) {
      peerEnded.countDown();
      if (received > 0 && inputIsTerminal) {
        inBackground(() -> giveUpOnInput(peer));
      }
    }
  }

  private void acknowledge(Peer peer, Buffer message) {
    listen(peer, message);
    requireRoom(peer.send(answer, OnSuccess.ignore(), OnError.ignore()));
  }

  private void pump(Peer peer, InputStream in) throws IOException, InterruptedException {
    byte[] chunk = new byte[blockSize];
    int count = in.read(chunk);
    if (inputClaimed.getAndSet(true)) {
      return;
    }
    // On iWARP a server cannot speak first, so a silent client may leave before any of it is sent.
    dataUnanswered = count > 0;
    awaitGreeting();
    if (count < 0 && (isServer || !peerEscapes) && quitAfter == null) {
      // It has nothing to say, so it stays for as long as the peer has. mooshika knows no end of
      // input but the disconnect, which would cut its data short.
      peerEnded.await();
    }
    for (; count >= 0; count = in.read(chunk)) {
      MemorySegment.copy(chunk, 0, outgoing.memory(), JAVA_BYTE, 0, count);
      dataUnanswered = true;
      if (!isLoneZero(outgoing.length(count))) {
        send(peer, count);
      } else if (peerEscapes) {
        send(peer, 0);
        dataUnanswered = true;
        send(peer, 2);
      } else {
        throw new IOException("The peer would take a lone zero byte for an answer, and lose it.");
      }
      sent.addAndGet(count);
    }
    end(peer);
  }

  private void giveUpOnInput(Peer peer) throws InterruptedException {
    Thread.sleep(GRACE);
    if (!inputClaimed.getAndSet(true)) {
      awaitGreeting();
      end(peer);
    }
  }

  /** Waits for the answer to the first empty message, by which time the peer's own has come. */
  private void awaitGreeting() throws InterruptedException {
    answers.acquire();
  }

  private void end(Peer peer) throws InterruptedException {
    if (peerEscapes) {
      send(peer, 0);
      send(peer, 0);
    }
    events.add(News.SENT_ALL);
    if (quitAfter != null) {
      Thread.sleep(quitAfter);
      events.add(News.QUIT);
    }
  }

  private void send(Peer peer, int length) throws InterruptedException {
    peer.send(outgoing.length(length));
    answers.acquire();
  }

  private void inBackground(Background.Job job) {
    var _ =
        Background.start(job)
            .exceptionally(
                failure ->
                    // After an RdmaException the news of the disconnect says whether all is well.
                    failure instanceof RdmaException || events.add(failure));
  }

  private static boolean isLoneZero(Buffer message) {
    return message.length() == 1 && message.memory().get(JAVA_BYTE, 0) == 0;
  }
}
