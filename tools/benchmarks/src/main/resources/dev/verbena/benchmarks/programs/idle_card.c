/*
 * Stands in for libibverbs and librdmacm, for CardCalls alone. Its one card, idle0, sends nothing:
 * a post notes its last request's id, and the next poll reports it as done.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <sys/eventfd.h>

enum { QP_NUMBER = 17, AMPLE = 1024, BURST = 16 };

static uint64_t posted_id;
static int posted;

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad) {
  while (wr->next) wr = wr->next;
  posted_id = wr->wr_id;
  posted = 1;
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *wc) {
  if (!posted) return 0;
  posted = 0;
  wc->wr_id = posted_id;
  wc->status = IBV_WC_SUCCESS;
  wc->qp_num = QP_NUMBER;
  return 1;
}

/* Exported, so that the compiler cannot see through the table. */
struct ibv_device idle_device = {.name = "idle0"};
struct ibv_context idle_context = {.device = &idle_device,
                                   .ops = {.post_send = post_send, .poll_cq = poll_cq}};
struct ibv_qp idle_qp = {.context = &idle_context, .qp_num = QP_NUMBER};
struct ibv_cq idle_cq = {.context = &idle_context};

/* The baseline: a tight C program, whose request is laid out once. Returns the sum of the ids. */
long post_and_poll(long count) {
  char data[8];
  struct ibv_sge piece = {.addr = (uintptr_t)data, .length = sizeof data};
  struct ibv_send_wr wr = {.sg_list = &piece, .num_sge = 1, .opcode = IBV_WR_SEND,
                           .send_flags = IBV_SEND_SIGNALED}, *bad;
  struct ibv_wc wc;
  long sum = 0;
  for (long id = 0; id < count; id++) {
    wr.wr_id = id;
    if (ibv_post_send(&idle_qp, &wr, &bad) || ibv_poll_cq(&idle_cq, 1, &wc) != 1 || wc.status)
      return -1;
    sum += wc.wr_id;
  }
  return sum;
}

/* The same in chains that are linked once, of which only the last request is signalled. */
long post_and_poll_bursts(long count) {
  char data[BURST][8];
  struct ibv_sge pieces[BURST];
  struct ibv_send_wr wr[BURST], *bad;
  struct ibv_wc wc;
  long sum = 0;
  for (int i = 0; i < BURST; i++) {
    pieces[i] = (struct ibv_sge){.addr = (uintptr_t)data[i], .length = sizeof data[i]};
    wr[i] = (struct ibv_send_wr){.sg_list = &pieces[i], .num_sge = 1, .opcode = IBV_WR_SEND,
                                 .next = i + 1 < BURST ? &wr[i + 1] : NULL,
                                 .send_flags = i + 1 < BURST ? 0 : IBV_SEND_SIGNALED};
  }
  for (long id = 0; id < count; id += BURST) {
    for (int i = 0; i < BURST; i++) wr[i].wr_id = id + i;
    if (ibv_post_send(&idle_qp, wr, &bad) || ibv_poll_cq(&idle_cq, 1, &wc) != 1 || wc.status)
      return -1;
    sum += wc.wr_id;
  }
  return sum;
}

/* The rest only gets a connection set up. The label keeps a name apart from its prototype. */
#define CALL(name)                                            \
  long idle_##name(void *a, void *b, void *c) __asm__(#name); \
  long idle_##name(void *a, void *b, void *c)
#define GIVES(name, result) CALL(name) { return (long)(result); }
#define WORKS(name) GIVES(name, 0)
#define FAILS(name) CALL(name) { errno = EAGAIN; return -1; }

static struct ibv_device *devices[] = {&idle_device, NULL};
static struct ibv_comp_channel completions;
static struct rdma_event_channel manager;
static struct rdma_cm_event event;
static struct ibv_mr object;

__attribute__((constructor)) static void open_descriptors(void) {
  idle_context.async_fd = eventfd(0, 0);
  completions.fd = eventfd(0, 0);
  manager.fd = eventfd(0, 0);
}

static int announce(struct rdma_cm_id *id, enum rdma_cm_event_type type) {
  id->verbs = &idle_context;
  event = (struct rdma_cm_event){.id = id, .event = type};
  return eventfd_write(manager.fd, 1);
}

CALL(ibv_query_device) {
  *(struct ibv_device_attr *)b = (struct ibv_device_attr){
      .max_mr_size = AMPLE, .max_qp_wr = AMPLE, .max_sge = 1, .max_cqe = AMPLE, .phys_port_cnt = 1};
  return 0;
}

CALL(rdma_create_id) {
  *(void **)b = calloc(1, sizeof(struct rdma_cm_id));
  return 0;
}

CALL(rdma_get_cm_event) {
  eventfd_t count;
  *(void **)b = &event;
  return eventfd_read(manager.fd, &count);
}

GIVES(ibv_get_device_list, devices) GIVES(ibv_open_device, &idle_context)
GIVES(ibv_alloc_pd, &object) GIVES(ibv_reg_mr_iova, &object)
GIVES(ibv_create_comp_channel, &completions) GIVES(ibv_create_cq, &idle_cq)
GIVES(ibv_create_qp, &idle_qp) GIVES(rdma_create_event_channel, &manager)
GIVES(rdma_resolve_addr, announce(a, RDMA_CM_EVENT_ADDR_RESOLVED))
GIVES(rdma_resolve_route, announce(a, RDMA_CM_EVENT_ROUTE_RESOLVED))
GIVES(rdma_connect, announce(a, RDMA_CM_EVENT_ESTABLISHED))

WORKS(ibv_free_device_list) WORKS(ibv_close_device) WORKS(ibv_query_port) WORKS(ibv_dealloc_pd)
WORKS(ibv_dereg_mr) WORKS(ibv_destroy_comp_channel) WORKS(ibv_destroy_cq) WORKS(ibv_modify_qp)
WORKS(ibv_query_qp) WORKS(ibv_destroy_qp) WORKS(rdma_destroy_event_channel)
WORKS(rdma_ack_cm_event) WORKS(rdma_destroy_id) WORKS(rdma_disconnect)

FAILS(ibv_query_gid) FAILS(ibv_get_async_event) FAILS(ibv_ack_async_event) FAILS(ibv_get_cq_event)
FAILS(ibv_ack_cq_events) FAILS(ibv_create_srq) FAILS(ibv_modify_srq) FAILS(ibv_destroy_srq)
FAILS(ibv_create_ah) FAILS(ibv_destroy_ah) FAILS(ibv_attach_mcast) FAILS(ibv_detach_mcast)
FAILS(rdma_bind_addr) FAILS(rdma_listen) FAILS(rdma_init_qp_attr) FAILS(rdma_accept)
FAILS(rdma_establish) FAILS(rdma_notify) FAILS(rdma_reject) FAILS(rdma_join_multicast_ex)
FAILS(rdma_leave_multicast) FAILS(rdma_set_option)
