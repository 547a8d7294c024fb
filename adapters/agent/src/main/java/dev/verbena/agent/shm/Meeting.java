package dev.verbena.agent.shm;

import dev.verbena.agent.boot.TrackedSocket;
import dev.verbena.agent.ends.Ends;
import dev.verbena.linux.Descriptors;
import dev.verbena.linux.Errno;
import dev.verbena.linux.LocalMessage;
import dev.verbena.linux.LocalSocket;
import dev.verbena.linux.MemoryFile;
import dev.verbena.linux.SocketProof;
import dev.verbena.runtime.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One end's try to move one connection. All of it runs on the {@link Mover}'s thread.
 *
 * <p>The end that is ready first listens on a Unix socket that is named after the connection. The
 * other calls it, from a socket that is named after a random number. Anyone can take the first
 * name, so each end gives a {@link SocketProof} of its TCP socket, with that number in it:
 *
 * <ol>
 *   <li>The caller sends its proof. The listener checks that the number names its caller, so nobody
 *       stands between them.
 *   <li>The listener sends its proof, with the same number, and then the memory.
 *   <li>The caller confirms that it has mapped the memory.
 * </ol>
 */
final class Meeting implements Runnable {
  private enum Stage {
    ARRIVING,
    LISTENING,
    AWAITING_CALLERS_PROOF,
    AWAITING_CONFIRMATION,
    AWAITING_LISTENERS_PROOF,
    AWAITING_MEMORY,
    OVER
  }

  /** It has the version of this protocol and of the memory's layout. */
  private static final String PREFIX = "verbena-agent/1/";

  private static final long TIMEOUT_NS = 10_000_000_000L;

  /** For when both ends arrive at once, and one has the name but does not listen yet. */
  private static final long RETRY_NS = 2_000_000;

  private static final int MOST_ARRIVALS = 8;
  private static final int NONE = -1;

  private final Mover mover;
  private final TrackedSocket socket;
  private final InetSocketAddress local;
  private final InetSocketAddress peer;
  private final Timer timer;
  private Stage stage = Stage.ARRIVING;
  private int arrivals;
  private long peerInode;
  private long number;
  private int channel = NONE;
  private int ownProof = NONE;
  private @Nullable SharedPath path;

  Meeting(Mover mover, TrackedSocket socket, InetSocketAddress local, InetSocketAddress peer) {
    this.mover = mover;
    this.socket = socket;
    this.local = local;
    this.peer = peer;
    timer =
        new Timer(
            mover.loop,
            new Runnable() {
              @Override
              public void run() {
                onTimer();
              }
            });
  }

  /** Takes the next step, if it can. */
  @Override
  public void run() {
    try {
      switch (stage) {
        case ARRIVING -> arrive();
        case LISTENING -> accept();
        case OVER -> {}
        default -> receive();
      }
    } catch (IOException | RuntimeException e) {
      end(String.valueOf(e.getMessage()));
    }
  }

  private void onTimer() {
    switch (stage) {
      case ARRIVING -> run();
      case LISTENING -> end("the peer has no agent, or its rules keep it on TCP");
      default -> end("the peer's agent did not answer");
    }
  }

  private void arrive() throws IOException {
    peerInode = mover.connections.inode(peer, local);
    if (peerInode == 0) {
      throw new IOException("the peer's socket is not in this network namespace, or not accepted");
    }
    String place = place();
    number = ThreadLocalRandom.current().nextLong();
    channel = LocalSocket.open();
    if (LocalSocket.bind(channel, callerName()) == 0 && LocalSocket.connect(channel, place) == 0) {
      sendProof();
      await(Stage.AWAITING_LISTENERS_PROOF);
      return;
    }
    closeChannel();
    channel = LocalSocket.open();
    if (LocalSocket.bind(channel, place) == 0) {
      LocalSocket.listen(channel, 1);
      await(Stage.LISTENING);
    } else if (++arrivals < MOST_ARRIVALS) {
      closeChannel();
      timer.fireWithin(RETRY_NS * arrivals);
    } else {
      throw new IOException("another process has taken the Unix socket @" + place);
    }
  }

  private void await(Stage next) {
    stage = next;
    mover.descriptors.watch(channel, this);
    timer.fireWithin(TIMEOUT_NS);
  }

  private void accept() throws IOException {
    int accepted = LocalSocket.accept(channel);
    if (accepted != -Errno.EAGAIN) {
      Errno.check(accepted, "accept the peer's agent");
      closeChannel();
      channel = accepted;
      await(Stage.AWAITING_CALLERS_PROOF);
      receive();
    }
  }

  private void receive() throws IOException {
    int length = mover.message.receive(channel);
    int received = mover.message.descriptor();
    try {
      if (length == -Errno.EAGAIN) {
        return;
      } else if (length <= 0) {
        throw new IOException("the peer's agent gave the move up");
      } else if (received == LocalMessage.DROPPED) {
        throw new IOException("this process is at its limit of open files");
      } else if (received < 0 && stage != Stage.AWAITING_CONFIRMATION) {
        throw notThePeer();
      }
      switch (stage) {
        case AWAITING_CALLERS_PROOF -> answer(received);
        case AWAITING_LISTENERS_PROOF -> checkListener(received);
        case AWAITING_MEMORY -> take(received);
        default -> end(null);
      }
    } finally {
      if (received >= 0) {
        Descriptors.close(received);
      }
    }
  }

  private void answer(int proof) throws IOException {
    number = numberIn(proof);
    if (!SocketProof.isPeerNamed(channel, callerName())) {
      throw notThePeer();
    }
    sendProof();
    int file = MemoryFile.create(SharedPath.FILE_BYTES);
    try {
      path = new SharedPath(socket, file, true);
      send(file);
    } finally {
      Descriptors.close(file);
    }
    stage = Stage.AWAITING_CONFIRMATION;
  }

  private void checkListener(int proof) throws IOException {
    if (numberIn(proof) != number) {
      throw notThePeer();
    }
    stage = Stage.AWAITING_MEMORY;
    receive();
  }

  private void take(int file) throws IOException {
    if (MemoryFile.sealedSize(file) != SharedPath.FILE_BYTES) {
      throw new IOException("the peer's memory has the wrong size, or is not sealed");
    }
    path = new SharedPath(socket, file, false);
    send(LocalMessage.NONE);
    end(null);
  }

  /** Returns the number that the holder of the peer's socket has put into a proof. */
  private long numberIn(int proof) throws IOException {
    for (SocketProof.Entry entry : SocketProof.entries(proof)) {
      if (entry.inode() == peerInode && entry.device() == mover.socketDevice) {
        return entry.word();
      }
    }
    throw notThePeer();
  }

  private void sendProof() throws IOException {
    synchronized (socket) {
      if (socket.isClosed()) {
        throw new IOException("the socket is closed");
      }
      ownProof = SocketProof.create(socket.number, number);
    }
    send(ownProof);
  }

  private void send(int descriptor) {
    Errno.check(mover.message.send(channel, 1, descriptor), "write to the peer's agent");
  }

  /** Moves the socket, or with a failure leaves it on TCP for now. */
  private void end(@Nullable String failure) {
    if (stage == Stage.OVER) {
      return;
    }
    stage = Stage.OVER;
    timer.cancel();
    if (ownProof != NONE) {
      revokeProof();
    }
    closeChannel();
    if (path != null && failure == null) {
      mover.move(path);
    } else if (path != null) {
      path.release();
    }
    mover.ended(socket, failure);
  }

  /** A caller's proof must not outlive its name, which anyone may take once it is free. */
  private void revokeProof() {
    synchronized (socket) {
      if (!socket.isClosed()) {
        SocketProof.revoke(ownProof, socket.number);
      }
    }
    Descriptors.close(ownProof);
  }

  private void closeChannel() {
    if (channel != NONE) {
      mover.descriptors.close(channel);
      channel = NONE;
    }
  }

  private String place() {
    String own = Ends.text(local);
    String other = Ends.text(peer);
    return PREFIX + (own.compareTo(other) < 0 ? own + "-" + other : other + "-" + own);
  }

  private String callerName() {
    return PREFIX + HexFormat.of().toHexDigits(number);
  }

  private static IOException notThePeer() {
    return new IOException("the process that answered does not hold the peer's socket");
  }
}
