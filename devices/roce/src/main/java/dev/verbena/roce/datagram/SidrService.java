package dev.verbena.roce.datagram;

import dev.verbena.core.Destination;
import dev.verbena.core.RdmaException;
import dev.verbena.core.spi.Failures;
import dev.verbena.roce.datagram.SidrMessages.Service;
import dev.verbena.roce.port.Management;
import dev.verbena.roce.port.Port;
import dev.verbena.roce.port.Ports;
import dev.verbena.roce.wire.IpHeader;
import dev.verbena.roce.wire.Mad;
import dev.verbena.roce.wire.UdpAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A port's advertised services, and its lookups that wait for an answer. Thread-safe. */
final class SidrService implements Management.Handler {
  /** Linux hands a repeated request to its program as a new one, so repeats are not hasty. */
  private static final long RESEND_NS = TimeUnit.SECONDS.toNanos(1);

  private static final int PORTS = 1 << 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  private record Question(
      RoceDatagramEndpoint asker,
      InetSocketAddress service,
      UdpAddress host,
      BlockingQueue<Supplier<Service>> outcome) {
    /** Only the first outcome counts. */
    boolean end(Supplier<Service> result) {
      return outcome.offer(result);
    }

    void fail(Supplier<RdmaException> failure) {
      end(
          () -> {
            throw failure.get();
          });
    }
  }

  private final Port port;
  private final Map<Long, Service> services = new ConcurrentHashMap<>();
  private final Map<Integer, Question> questions = new ConcurrentHashMap<>();

  private SidrService(Port port) {
    this.port = port;
    port.management().handle(SidrMessages.REQUEST, this);
    port.management().handle(SidrMessages.REPLY, this);
  }

  static SidrService of(Port port) {
    return port.attachment(SidrService.class, SidrService::new);
  }

  /** Starts to answer for a service, and returns its port, which for 0 is a free one. */
  int advertise(int wanted, Service service) {
    int choices = wanted != 0 ? 1 : PORTS - Ports.FIRST_PRIVATE_PORT;
    int start = RANDOM.nextInt(choices);
    for (int i = 0; i < choices; i++) {
      int number = wanted != 0 ? wanted : Ports.FIRST_PRIVATE_PORT + (start + i) % choices;
      if (services.putIfAbsent(SidrMessages.serviceId(number), service) == null) {
        return number;
      }
    }
    throw Failures.addressInUse(new InetSocketAddress(port.host(), wanted));
  }

  void withdraw(int number) {
    services.remove(SidrMessages.serviceId(number));
  }

  /** Asks until there is an answer, the asker's timeout has passed or the asker is closed. */
  Service find(RoceDatagramEndpoint asker, InetSocketAddress service, UdpAddress host)
      throws InterruptedException {
    Question question = new Question(asker, service, host, new ArrayBlockingQueue<>(1));
    int id = RANDOM.nextInt();
    while (questions.putIfAbsent(id, question) != null) {
      id++;
    }
    InetSocketAddress source = new InetSocketAddress(port.host(), port.address().port());
    Mad request =
        SidrMessages.request(id, service.getPort(), new IpHeader(source, service.getAddress()));
    Duration timeout = asker.options().timeout();
    long timeoutNs = TimeUnit.NANOSECONDS.convert(timeout);
    try {
      long start = System.nanoTime();
      for (long left = timeoutNs;
          left > 0 && !asker.isClosed();
          left = timeoutNs - (System.nanoTime() - start)) {
        port.management().send(request, host);
        var outcome = question.outcome.poll(Math.min(left, RESEND_NS), TimeUnit.NANOSECONDS);
        if (outcome != null) {
          return outcome.get();
        }
      }
      throw asker.isClosed() ? closed() : Failures.lookUpTimedOut(service, timeout);
    } finally {
      questions.remove(id);
    }
  }

  /** Ends the lookups of an endpoint that is closing. */
  void cancel(RoceDatagramEndpoint asker) {
    questions.values().stream()
        .filter(question -> question.asker == asker)
        .forEach(question -> question.fail(SidrService::closed));
  }

  @Override
  public boolean receive(Mad mad, UdpAddress replyTo) {
    if (mad.attribute() == SidrMessages.REQUEST) {
      Service service = services.get(SidrMessages.wanted(mad));
      port.management()
          .send(
              service == null ? SidrMessages.refusal(mad) : SidrMessages.reply(mad, service),
              replyTo);
      return true;
    }
    Question question = questions.get(SidrMessages.id(mad));
    return question != null
        && question.host.isSameHost(replyTo)
        && question.end(() -> check(mad, question.service));
  }

  @Override
  public void bounced(Mad mad, UdpAddress to) {
    Question question =
        mad.attribute() == SidrMessages.REQUEST ? questions.get(SidrMessages.id(mad)) : null;
    if (question != null && question.host.isSame(to)) {
      question.fail(() -> Failures.nobodyAdvertises(question.service));
    }
  }

  private static Service check(Mad reply, InetSocketAddress service) {
    if (SidrMessages.isRefusal(reply)) {
      throw Failures.nobodyAdvertises(service);
    }
    Service found = SidrMessages.found(reply);
    if (found.queuePair() <= Mad.QUEUE_PAIR
        || found.queuePair() == Destination.MULTICAST_QUEUE_PAIR
        || found.queueKey() < 0) {
      throw Failures.protocolError(service, "it answered a lookup with a reserved number or key");
    }
    return found;
  }

  private static RdmaException closed() {
    return Failures.closed("datagram endpoint");
  }
}
