package dev.verbena.ibverbs.datagram;

import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_CHANGE;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ADDR_RESOLVED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_ROUTE_RESOLVED;
import static dev.verbena.ibverbs.binding.Constants.RDMA_CM_EVENT_UNREACHABLE;
import static dev.verbena.ibverbs.binding.Constants.RDMA_PS_UDP;

import dev.verbena.core.spi.Failures;
import dev.verbena.ibverbs.IbverbsDevice;
import dev.verbena.ibverbs.binding.Call;
import dev.verbena.ibverbs.binding.Scratch;
import dev.verbena.ibverbs.card.Cards;
import dev.verbena.ibverbs.cm.CmEvent;
import dev.verbena.ibverbs.cm.CmFailures;
import dev.verbena.ibverbs.cm.CmId;
import dev.verbena.linux.Errno;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** Questions that a datagram endpoint puts to the connection manager, all under one deadline. */
final class ResolutionQueries implements AutoCloseable {
  /** How soon a wait notices that its endpoint has closed. */
  private static final long SLICE_NS = TimeUnit.MILLISECONDS.toNanos(20);

  /** The answers to a lookup of nobody: IBTA volume 1, 12.11.2. */
  private static final int LAST_SIDR_REFUSAL = 3;

  private final IbverbsDevice device;
  private final IbverbsEndpoint endpoint;
  private final InetSocketAddress subject;
  private final long startNs = System.nanoTime();

  /** Only the answer to the latest question is awaited, so nothing is lost when this is full. */
  private final BlockingQueue<CmEvent> events = new ArrayBlockingQueue<>(8);

  private final CmId id;

  ResolutionQueries(IbverbsDevice device, IbverbsEndpoint endpoint, InetSocketAddress subject) {
    this.device = device;
    this.endpoint = endpoint;
    this.subject = subject;
    id =
        device
            .manager()
            .newId(
                RDMA_PS_UDP,
                event -> {
                  var _ = events.offer(event);
                });
  }

  CmId id() {
    return id;
  }

  void bind() {
    device.bind(id, new InetSocketAddress(endpoint.address(), 0));
  }

  /** Finds the route from the endpoint's address to the subject. */
  void resolve() throws InterruptedException {
    if (Cards.isLoopback(subject.getAddress())) {
      throw device.noLoopback(subject);
    }
    bind();
    long timeoutMs = CmId.milliseconds(endpoint.options().timeout());
    try (Scratch scratch = new Scratch()) {
      long address = scratch.copyOf(subject);
      ask(RDMA_CM_EVENT_ADDR_RESOLVED, Call.RDMA_RESOLVE_ADDR, 0, address, timeoutMs);
    }
    ask(RDMA_CM_EVENT_ROUTE_RESOLVED, Call.RDMA_RESOLVE_ROUTE, timeoutMs, 0, 0);
  }

  /** Makes a call on the id, and returns its answer if that is of the type wanted. */
  CmEvent ask(int wanted, Call call, long first, long second, long third)
      throws InterruptedException {
    int errno = call.attempt(id.address(), first, second, third);
    if (errno != 0) {
      throw CmFailures.ofConnecting(device.name(), subject, errno);
    }
    CmEvent answer = next();
    int status = answer.status();
    if (answer.type() == wanted) {
      return answer;
    } else if (answer.type() == RDMA_CM_EVENT_UNREACHABLE
        && status > 0
        && status <= LAST_SIDR_REFUSAL) {
      throw Failures.nobodyAdvertises(subject);
    }
    throw CmFailures.ofConnecting(device.name(), subject, status < 0 ? -status : Errno.ENODEV);
  }

  @Override
  public void close() {
    id.close();
  }

  private CmEvent next() throws InterruptedException {
    Duration timeout = endpoint.options().timeout();
    while (!endpoint.isClosed()) {
      long leftNs = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startNs);
      CmEvent event = events.poll(Math.min(leftNs, SLICE_NS), TimeUnit.NANOSECONDS);
      if (event != null && event.type() != RDMA_CM_EVENT_ADDR_CHANGE) {
        return event;
      } else if (leftNs <= 0) {
        throw Failures.lookUpTimedOut(subject, timeout);
      }
    }
    throw Failures.closed("datagram endpoint");
  }
}
