package dev.verbena.sdp.socket;

import static java.nio.channels.SelectionKey.OP_CONNECT;

import dev.verbena.sdp.stream.Buffers;
import dev.verbena.sdp.stream.Dialing;
import dev.verbena.sdp.stream.Policy;
import dev.verbena.sdp.stream.Pollable;
import dev.verbena.sdp.stream.SdpStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A socket that turns out to be SDP or TCP as it connects. A socket of the JDK's keeps its options
 * and its bound port, and carries the data if it comes to that.
 */
final class SdpSocketImpl extends BareImpl {
  private final Policy policy;
  private final Buffers buffers = new Buffers();
  private volatile Socket tcp = new Socket();

  /** Kept, since a socket whose input is shut gives it out no more. */
  private volatile InputStream tcpInput = InputStream.nullInputStream();

  private volatile @Nullable Dialing dialing;
  private volatile @Nullable SdpStream stream;
  private volatile @Nullable InetSocketAddress askedToBind;
  private volatile int lingerSeconds = -1;
  private volatile boolean closed;

  SdpSocketImpl(Policy policy) {
    this.policy = policy;
  }

  void adopt(SdpStream accepted) throws IOException {
    stream = accepted;
    connected();
  }

  void adopt(Socket accepted) throws IOException {
    tcp.close();
    tcp = accepted;
    connected();
  }

  @Override
  protected void bind(InetAddress host, int port) throws IOException {
    InetSocketAddress local = new InetSocketAddress(host, port);
    tcp.bind(local);
    askedToBind = local;
    localport = tcp.getLocalPort();
  }

  @Override
  protected void connect(SocketAddress endpoint, int timeout) throws IOException {
    InetSocketAddress remote = Policy.target(endpoint);
    if (!policy.connectsWithSdp(askedToBind, remote)) {
      try {
        tcp.connect(endpoint, timeout);
      } catch (SocketException e) {
        throw fromInside(e);
      }
    } else {
      InetSocketAddress bound = (InetSocketAddress) tcp.getLocalSocketAddress();
      if (bound != null) {
        // The iwarp device binds the same port.
        tcp.setReuseAddress(true);
      }
      Dialing attempt = new Dialing(policy, buffers, bound, remote, timeout);
      dialing = attempt;
      try {
        if (!closed && !attempt.await(OP_CONNECT, Pollable.timeoutNs(timeout))) {
          throw attempt.timedOut();
        }
        stream = attempt.result();
      } catch (InterruptedIOException e) {
        attempt.abandon();
        throw e;
      }
      dialing = null;
      if (closed) {
        attempt.abandon();
        throw new SocketException("Socket closed");
      }
    }
    connected();
  }

  @Override
  protected InputStream getInputStream() {
    return Streams.input(this::read, this::available, this::close);
  }

  @Override
  protected OutputStream getOutputStream() {
    return Streams.output(this::write, this::close);
  }

  @Override
  protected int available() throws IOException {
    SdpStream sdp = stream;
    return sdp != null ? sdp.available() : tcpInput.available();
  }

  @Override
  protected void shutdownInput() throws IOException {
    SdpStream sdp = stream;
    if (sdp != null) {
      sdp.shutdownInput();
    } else {
      tcp.shutdownInput();
    }
  }

  @Override
  protected void shutdownOutput() throws IOException {
    SdpStream sdp = stream;
    if (sdp != null) {
      sdp.shutdownOutput();
    } else {
      tcp.shutdownOutput();
    }
  }

  @Override
  protected boolean supportsUrgentData() {
    return stream == null;
  }

  @Override
  protected void sendUrgentData(int data) throws IOException {
    tcp.sendUrgentData(data);
  }

  @Override
  protected void close() throws IOException {
    closed = true;
    Dialing attempt = dialing;
    SdpStream sdp = stream;
    if (sdp != null) {
      sdp.close(lingerSeconds);
    } else if (attempt != null) {
      attempt.abandon();
    }
    tcp.close();
  }

  @Override
  public void setOption(int number, Object value) throws SocketException {
    super.setOption(number, value);
    if (number == SO_TIMEOUT) {
      tcp.setSoTimeout(timeoutMs());
    } else if (number == SO_OOBINLINE) {
      tcp.setOOBInline((Boolean) value);
    }
  }

  @Override
  protected <T> void setOption(SocketOption<T> name, T value) throws IOException {
    tcp.setOption(name, value);
    buffers.note(name, value);
    if (name == StandardSocketOptions.SO_LINGER) {
      lingerSeconds = (Integer) value;
    }
  }

  @Override
  protected <T> T getOption(SocketOption<T> name) throws IOException {
    return tcp.getOption(name);
  }

  @Override
  protected Set<SocketOption<?>> supportedOptions() {
    return tcp.supportedOptions();
  }

  @Override
  protected InetAddress boundAddress() {
    SdpStream sdp = stream;
    return sdp != null && !closed ? sdp.local().getAddress() : tcp.getLocalAddress();
  }

  private int read(byte[] bytes, int offset, int length) throws IOException {
    SdpStream sdp = stream;
    if (sdp == null) {
      try {
        return tcpInput.read(bytes, offset, length);
      } catch (SocketException e) {
        throw fromInside(e);
      }
    }
    return sdp.read(bytes, offset, length, Pollable.timeoutNs(timeoutMs()));
  }

  private int write(byte[] bytes, int offset, int length) throws IOException {
    SdpStream sdp = stream;
    if (sdp == null) {
      try {
        tcp.getOutputStream().write(bytes, offset, length);
      } catch (SocketException e) {
        throw fromInside(e);
      }
    } else {
      sdp.write(bytes, offset, length);
    }
    return length;
  }

  private void connected() throws IOException {
    SdpStream sdp = stream;
    if (sdp == null) {
      tcpInput = tcp.getInputStream();
    }
    address = sdp != null ? sdp.remote().getAddress() : tcp.getInetAddress();
    port = sdp != null ? sdp.remote().getPort() : tcp.getPort();
    localport = sdp != null ? sdp.local().getPort() : tcp.getLocalPort();
  }
}
