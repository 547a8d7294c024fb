package dev.verbena.dat.provider;

import dev.verbena.core.ConnectionOptions;
import dev.verbena.core.Limit;
import dev.verbena.dat.ConnectionRequest;
import dev.verbena.dat.DatException.Subtype;
import dev.verbena.dat.Endpoint;
import dev.verbena.dat.ServicePoint;
import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** A connection request, from its arrival to its answer. */
final class RequestImpl extends Node implements ConnectionRequest {
  private final ServicePointImpl point;
  private final Rail rail;
  private final dev.verbena.core.ConnectionRequest request;

  RequestImpl(ServicePointImpl point, Rail rail, dev.verbena.core.ConnectionRequest request) {
    super(Kind.REQUEST, point.lock);
    this.point = point;
    this.rail = rail;
    this.request = request;
  }

  @Override
  public ServicePoint servicePoint() {
    return point;
  }

  @Override
  public InetSocketAddress localAddress() {
    return request.localAddress();
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return request.remoteAddress();
  }

  @Override
  public Optional<SSLSession> tlsSession() {
    return request.tlsSession();
  }

  @Override
  public byte[] privateData() {
    return request.privateData();
  }

  @Override
  public Optional<Endpoint> reservedEndpoint() {
    return Optional.ofNullable(point.reserved);
  }

  @Override
  public void accept(Endpoint endpoint, byte[] privateData) {
    Errors.checkPrivateData(privateData, rail.device.limit(Limit.ACCEPT_PRIVATE_DATA));
    synchronized (lock) {
      checkOpen();
      EndpointImpl own = sibling(EndpointImpl.class, endpoint);
      if (point.reserved == null) {
        own.require(Endpoint.State.UNCONNECTED, "accept");
      } else if (point.reserved != own) {
        throw Errors.invalidParameter(
            Subtype.INVALID_ARG1,
            "Another endpoint is reserved for this request",
            "Accept with its reservedEndpoint.");
      }
      own.begin(
          Link.open(own, rail, ConnectionOptions.defaults().privateData(privateData)),
          Endpoint.State.COMPLETION_PENDING,
          made -> made.acceptAsync(request));
      close();
    }
  }

  @Override
  public void reject(byte[] privateData) {
    Errors.checkPrivateData(
        privateData, rail.device.limit(Limit.REJECT_PRIVATE_DATA) - Wire.REJECTION_HEADER);
    synchronized (lock) {
      checkOpen();
      request.reject(Wire.rejection(point.adapter.version(), privateData));
      close();
    }
  }

  @Override
  void release() {
    request.close();
    if (point.reserved != null) {
      point.reserved.move(Endpoint.State.PASSIVE_CONNECTION_PENDING, Endpoint.State.UNCONNECTED);
    }
  }
}
