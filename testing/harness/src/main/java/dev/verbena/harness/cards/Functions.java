package dev.verbena.harness.cards;

import static dev.verbena.harness.cards.Abi.EINVAL;
import static dev.verbena.harness.cards.Abi.EOPNOTSUPP;
import static dev.verbena.harness.cards.Abi.MLX5DV_QP_INIT_ATTR;
import static dev.verbena.harness.cards.Abi.QP_ATTR;
import static dev.verbena.harness.cards.Abi.QP_INIT_ATTR;
import static dev.verbena.harness.cards.Abi.SRQ_ATTR;
import static dev.verbena.harness.cards.Abi.SRQ_INIT_ATTR;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The C functions by name, each with its library's way of reporting a failure. */
final class Functions {
  /** How a function fails. */
  enum Failing {
    /** It returns null, and sets errno. */
    NULL,
    /** It returns -1, and sets errno. */
    MINUS_ONE,
    /** It returns the error number. */
    NUMBER
  }

  record Body(Failing failing, ToLongFunction<long[]> code) {}

  static final Map<String, Body> ALL = new HashMap<>();

  private static final int DISABLE_SCATTER_TO_CQE = 8;

  static {
    devices();
    memory();
    queues();
    manager();
  }

  private Functions() {}

  private static void devices() {
    ALL.put("ibv_get_device_list", new Body(Failing.NULL, _ -> deviceList()));
    verb("ibv_free_device_list", _ -> {});
    maker("ibv_open_device", a -> new Context(card(a[0])));
    destroyer("ibv_close_device", Context.class);
    verb("ibv_query_device", a -> context(a[0]).card.describe(a[1]));
    verb("ibv_query_port", a -> context(a[0]).card.describePort(a[1], a[2]));
    call(
        "ibv_query_gid",
        a -> {
          List<byte[]> gids = context(a[0]).card.gids();
          Native.write(a[3], a[2] < gids.size() ? gids.get((int) a[2]) : new byte[16]);
        });
    call("ibv_get_async_event", a -> context(a[0]).takeEvent(a[1]));
    verb("ibv_ack_async_event", a -> Context.acknowledgeEvent(a[0]));
    ALL.put(
        "mlx5dv_is_supported", new Body(Failing.NULL, a -> card(a[0]).model.isConnectX() ? 1 : 0));
  }

  private static void memory() {
    maker("ibv_alloc_pd", a -> new Context.Pd(context(a[0])));
    destroyer("ibv_dealloc_pd", Context.Pd.class);
    maker("ibv_reg_mr_iova", a -> Key.register(pd(a[0]), a[1], a[2], a[3], (int) a[4]));
    destroyer("ibv_dereg_mr", Key.class);
    maker("alloc_mw", a -> Key.newWindow(pd(a[0])));
    destroyer("dealloc_mw", Key.class);
  }

  private static void queues() {
    maker("ibv_create_comp_channel", a -> new Cq.Channel(context(a[0])));
    destroyer("ibv_destroy_comp_channel", Cq.Channel.class);
    maker("ibv_create_cq", a -> Cq.create(context(a[0]), (int) a[1], a[2], a[3], (int) a[4]));
    destroyer("ibv_destroy_cq", Cq.class);
    call("ibv_get_cq_event", a -> Resource.at(a[0], Cq.Channel.class).takeEvent(a[1], a[2]));
    verb("ibv_ack_cq_events", a -> Resource.at(a[0], Cq.class).acknowledge((int) a[1]));
    verb("req_notify_cq", a -> Resource.at(a[0], Cq.class).arm(a[1] != 0));
    ALL.put(
        "poll_cq",
        new Body(Failing.MINUS_ONE, a -> Resource.at(a[0], Cq.class).poll((int) a[1], a[2])));
    maker(
        "ibv_create_srq",
        a ->
            new Rq(
                pd(a[0]),
                SRQ_INIT_ATTR.getInt(a[1], "max_wr"),
                SRQ_INIT_ATTR.getInt(a[1], "max_sge")));
    verb(
        "ibv_modify_srq",
        a -> Resource.at(a[0], Rq.class).setLowMark(SRQ_ATTR.getInt(a[1], "srq_limit")));
    destroyer("ibv_destroy_srq", Rq.class);
    verb("post_srq_recv", a -> Resource.at(a[0], Rq.class).post(a[1]));
    maker("ibv_create_qp", a -> Qp.create(pd(a[0]), a[1], true));
    maker(
        "mlx5dv_create_qp",
        a -> {
          Refusal.unless(context(a[0]).card.model.isConnectX(), EOPNOTSUPP);
          Refusal.unless(QP_INIT_ATTR.get(a[1], "comp_mask") == 1, EINVAL);
          long flags =
              MLX5DV_QP_INIT_ATTR.get(a[2], "comp_mask") == 1
                  ? MLX5DV_QP_INIT_ATTR.get(a[2], "create_flags")
                  : 0;
          return Qp.create(
              pd(QP_INIT_ATTR.get(a[1], "pd")), a[1], (flags & DISABLE_SCATTER_TO_CQE) == 0);
        });
    verb("ibv_modify_qp", a -> qp(a[0]).modify(a[1], (int) a[2]));
    verb("ibv_query_qp", a -> QP_ATTR.set(a[1], "qp_state", qp(a[0]).state));
    destroyer("ibv_destroy_qp", Qp.class);
    verb("post_send", a -> qp(a[0]).postSend(a[1]));
    verb("post_recv", a -> qp(a[0]).postReceive(a[1]));
    maker("ibv_create_ah", a -> new Route.Ah(pd(a[0]), Route.read(pd(a[0]).context.card, a[1])));
    destroyer("ibv_destroy_ah", Route.Ah.class);
    verb(
        "ibv_attach_mcast",
        a -> qp(a[0]).groups.add(HexFormat.of().formatHex(Native.read(a[1], 16))));
    verb(
        "ibv_detach_mcast",
        a -> qp(a[0]).groups.remove(HexFormat.of().formatHex(Native.read(a[1], 16))));
  }

  private static void manager() {
    maker("rdma_create_event_channel", _ -> new CmChannel(Fabric.current()));
    destroyer("rdma_destroy_event_channel", CmChannel.class);
    call("rdma_get_cm_event", a -> Resource.at(a[0], CmChannel.class).takeEvent(a[1]));
    call("rdma_ack_cm_event", a -> CmChannel.acknowledgeEvent(a[0]));
    call(
        "rdma_create_id",
        a -> Native.set(a[1], 8, new CmId(Resource.at(a[0], CmChannel.class), (int) a[3]).address));
    destroyer("rdma_destroy_id", CmId.class);
    call(
        "rdma_set_option",
        a -> {
          Refusal.unless(a[1] == 0 && a[2] == 0 && a[4] == 1, EINVAL);
          id(a[0]).where.trafficClass = (int) Native.get(a[3], 1);
          id(a[0]).fabric.note("tos", Native.get(a[3], 1));
        });
    call("rdma_bind_addr", a -> id(a[0]).where.bind(CmAddress.read(a[1])));
    call("rdma_listen", a -> id(a[0]).listen());
    call("rdma_resolve_addr", a -> id(a[0]).resolveAddress(a[2]));
    call("rdma_resolve_route", a -> id(a[0]).resolveRoute());
    call("rdma_init_qp_attr", a -> Native.set(a[2], 4, id(a[0]).describeState(a[1])));
    call("rdma_connect", a -> id(a[0]).connect(a[1]));
    call("rdma_accept", a -> id(a[0]).accept(a[1]));
    call("rdma_establish", a -> id(a[0]).establish());
    call("rdma_reject", a -> id(a[0]).reject(a[1], (int) a[2]));
    call("rdma_disconnect", a -> id(a[0]).disconnect());
    call("rdma_join_multicast_ex", a -> id(a[0]).join(a[1]));
    // These need only a live id: no confirmation is lost here, and a queue pair keeps its groups.
    call("rdma_notify", a -> id(a[0]));
    call("rdma_leave_multicast", a -> id(a[0]));
  }

  private static long deviceList() {
    List<Card> cards = Fabric.current().cards;
    long list = Native.allocate(8 * (cards.size() + 1));
    cards.forEach(card -> Native.set(list + 8L * card.index, 8, card.device));
    return list;
  }

  private static void maker(String name, Function<long[], Resource> code) {
    ALL.put(name, new Body(Failing.NULL, a -> code.apply(a).address));
  }

  private static void destroyer(String name, Class<? extends Resource> type) {
    verb(name, a -> Resource.at(a[0], type).destroy());
  }

  private static void verb(String name, Consumer<long[]> code) {
    add(name, Failing.NUMBER, code);
  }

  private static void call(String name, Consumer<long[]> code) {
    add(name, Failing.MINUS_ONE, code);
  }

  private static void add(String name, Failing failing, Consumer<long[]> code) {
    ALL.put(
        name,
        new Body(
            failing,
            a -> {
              code.accept(a);
              return 0;
            }));
  }

  private static Card card(long device) {
    return Fabric.current().cards.stream()
        .filter(card -> card.device == device)
        .findFirst()
        .orElseThrow();
  }

  private static Context context(long address) {
    return Resource.at(address, Context.class);
  }

  private static Context.Pd pd(long address) {
    return Resource.at(address, Context.Pd.class);
  }

  private static Qp qp(long address) {
    return Resource.at(address, Qp.class);
  }

  private static CmId id(long address) {
    return Resource.at(address, CmId.class);
  }
}
