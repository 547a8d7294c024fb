package dev.verbena.harness.cards;

/**
 * The structs and numbers of verbs.h and rdma_cma.h, up to the last field that a double uses. They
 * are laid out apart from the device's own offsets, so each side checks the other's.
 */
final class Abi {
  static final Struct DEVICE = new Struct("ops:8*2 node_type transport_type name:1*64 paths:1*576");
  static final Struct CONTEXT =
      new Struct(
          "device:8 _:8*7 alloc_mw:8 bind_mw:8 dealloc_mw:8 _:8 poll_cq:8 req_notify_cq:8"
              + " _:8*7 post_srq_recv:8 _:8*4 post_send:8 post_recv:8 _:8*5 cmd_fd async_fd"
              + " num_comp_vectors");
  static final Struct DEVICE_ATTR =
      new Struct(
          "fw_ver:1*64 guids:8*2 max_mr_size:8 page_size_cap:8 vendor_id _:4*3 max_qp_wr"
              + " device_cap_flags max_sge max_sge_rd max_cq max_cqe max_mr max_pd"
              + " max_qp_rd_atom _:4*2 max_qp_init_rd_atom _ atomic_cap _:4*2 max_mw _:4*2"
              + " max_mcast_grp _:4*5 max_srq max_srq_wr max_srq_sge max_pkeys:2 _:1"
              + " phys_port_cnt:1");
  static final Struct PORT_ATTR =
      new Struct(
          "state max_mtu active_mtu gid_tbl_len port_cap_flags max_msg_sz _:4*2"
              + " pkey_tbl_len:2 lid:2 sm_lid:2 _:1*8 link_layer:1");
  static final Struct ASYNC_EVENT = new Struct("element:8 event_type");
  static final Struct COMP_CHANNEL = new Struct("context:8 fd refcnt");
  static final Struct MR = new Struct("context:8 pd:8 addr:8 length:8 handle lkey rkey");
  static final Struct MW = new Struct("context:8 pd:8 rkey handle type");
  static final Struct QP = new Struct("pointers:8*6 handle qp_num state qp_type");
  static final Struct SRQ_INIT_ATTR = new Struct("srq_context:8 max_wr max_sge srq_limit");
  static final Struct SRQ_ATTR = new Struct("max_wr max_sge srq_limit");
  static final Struct QP_INIT_ATTR =
      new Struct(
          "qp_context:8 send_cq:8 recv_cq:8 srq:8 max_send_wr max_recv_wr max_send_sge"
              + " max_recv_sge max_inline_data qp_type sq_sig_all comp_mask pd:8");
  static final Struct MLX5DV_QP_INIT_ATTR = new Struct("comp_mask:8 create_flags");
  static final Struct AH_ATTR =
      new Struct(
          "dgid:8*2 flow_label sgid_index:1 hop_limit:1 traffic_class:1 _:1 dlid:2 sl:1"
              + " src_path_bits:1 static_rate:1 is_global:1 port_num:1");
  static final Struct QP_ATTR =
      new Struct(
          "qp_state cur_qp_state path_mtu path_mig_state qkey rq_psn sq_psn dest_qp_num"
              + " qp_access_flags cap:4*5 ah_attr:8*4 alt_ah_attr:8*4 pkey_index:2 _:2 _:1*2"
              + " max_rd_atomic:1 max_dest_rd_atomic:1 min_rnr_timer:1 port_num:1 timeout:1"
              + " retry_cnt:1 rnr_retry:1");
  static final Struct SGE = new Struct("addr:8 length lkey");
  static final Struct WR =
      new Struct(
          "wr_id:8 next:8 sg_list:8 num_sge opcode send_flags imm_data wr:8*4 _:8 mw:8"
              + " mw_rkey mr:8 mw_addr:8 mw_length:8 mw_access_flags");
  static final Struct WR_RDMA = new Struct("remote_addr:8 rkey");
  static final Struct WR_ATOMIC = new Struct("remote_addr:8 compare_add:8 swap:8 rkey");
  static final Struct WR_UD = new Struct("ah:8 remote_qpn remote_qkey");
  static final Struct WC =
      new Struct(
          "wr_id:8 status opcode vendor_err byte_len imm_data qp_num src_qp wc_flags"
              + " pkey_index:2 slid:2 sl:1");
  static final Struct CM_ID =
      new Struct(
          "verbs:8 channel:8 context:8 qp:8 src_addr:8*16 dst_addr:8*16 sgid:8*2 dgid:8*2"
              + " pkey:2 path_rec:8 num_paths _ ps port_num:1");
  static final Struct PATH_REC =
      new Struct(
          "dgid:8*2 sgid:8*2 dlid:2 slid:2 raw_traffic flow_label hop_limit:1"
              + " traffic_class:1 reversible numb_path:1 pkey:2 sl:1");
  static final Struct CONN_PARAM =
      new Struct(
          "private_data:8 private_data_len:1 responder_resources:1 initiator_depth:1"
              + " flow_control:1 retry_count:1 rnr_retry_count:1 srq:1 qp_num");
  static final Struct UD_PARAM =
      new Struct("private_data:8 private_data_len:1 ah_attr:8*4 qp_num qkey");
  static final Struct CM_EVENT = new Struct("id:8 listen_id:8 event status param:8*7");
  static final Struct JOIN_ATTR = new Struct("comp_mask join_flags addr:8");

  // Error numbers.
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;

  static final int EINVAL = 22;
  static final int EOPNOTSUPP = 95;
  static final int EADDRINUSE = 98;
  static final int EADDRNOTAVAIL = 99;
  static final int ECONNRESET = 104;
  static final int ECONNREFUSED = 111;
  static final int EHOSTUNREACH = 113;

  // enum ibv_access_flags
  static final int LOCAL_WRITE = 1;
  static final int REMOTE_WRITE = 2;
  static final int REMOTE_READ = 4;
  static final int REMOTE_ATOMIC = 8;
  static final int MW_BIND = 16;
  static final int ZERO_BASED = 32;
  static final int ON_DEMAND = 64;

  // enum ibv_qp_type and ibv_qp_state
  static final int QPT_UD = 4;
  static final int QPS_RESET = 0;
  static final int QPS_INIT = 1;
  static final int QPS_RTR = 2;
  static final int QPS_RTS = 3;
  static final int QPS_ERR = 6;

  // enum ibv_qp_attr_mask
  static final int QP_STATE = 1;
  static final int QP_ACCESS_FLAGS = 8;
  static final int QP_PKEY_INDEX = 0x10;
  static final int QP_PORT = 0x20;
  static final int QP_QKEY = 0x40;
  static final int QP_AV = 0x80;
  static final int QP_PATH_MTU = 0x100;
  static final int QP_TIMEOUT = 0x200;
  static final int QP_RETRY_CNT = 0x400;
  static final int QP_RNR_RETRY = 0x800;
  static final int QP_RQ_PSN = 0x1000;
  static final int QP_MAX_RD_ATOMIC = 0x2000;
  static final int QP_MIN_RNR_TIMER = 0x8000;
  static final int QP_SQ_PSN = 0x10000;
  static final int QP_MAX_DEST_RD_ATOMIC = 0x20000;
  static final int QP_DEST_QPN = 0x100000;

  // enum ibv_wr_opcode and ibv_send_flags
  static final int WR_WRITE = 0;
  static final int WR_WRITE_WITH_IMM = 1;
  static final int WR_SEND = 2;
  static final int WR_SEND_WITH_IMM = 3;
  static final int WR_READ = 4;
  static final int WR_CMP_AND_SWP = 5;
  static final int WR_FETCH_AND_ADD = 6;
  static final int WR_BIND_MW = 8;
  static final int WR_SEND_WITH_INV = 9;
  static final int SEND_SIGNALED = 2;
  static final int SEND_SOLICITED = 4;
  static final int SEND_INLINE = 8;

  // enum ibv_wc_status, ibv_wc_opcode and ibv_wc_flags
  static final int WC_SUCCESS = 0;
  static final int WC_LOC_LEN_ERR = 1;
  static final int WC_LOC_PROT_ERR = 4;
  static final int WC_WR_FLUSH_ERR = 5;
  static final int WC_MW_BIND_ERR = 6;
  static final int WC_REM_INV_REQ_ERR = 9;
  static final int WC_REM_ACCESS_ERR = 10;
  static final int WC_REM_OP_ERR = 11;
  static final int WC_RETRY_EXC_ERR = 12;
  static final int WC_RNR_RETRY_EXC_ERR = 13;
  static final int WC_RECV = 128;
  static final int WC_RECV_RDMA_WITH_IMM = 129;
  static final int WC_GRH = 1;
  static final int WC_WITH_IMM = 2;
  static final int WC_WITH_INV = 8;

  // enum ibv_event_type
  static final int EVENT_QP_FATAL = 1;
  static final int EVENT_QP_REQ_ERR = 2;
  static final int EVENT_QP_ACCESS_ERR = 3;
  static final int EVENT_SRQ_LIMIT_REACHED = 15;
  static final int EVENT_QP_LAST_WQE_REACHED = 16;
  static final int EVENT_GID_CHANGE = 18;

  // enum rdma_port_space and rdma_cm_event_type
  static final int PS_UDP = 0x111;
  static final int CM_ADDR_RESOLVED = 0;
  static final int CM_ADDR_ERROR = 1;
  static final int CM_ROUTE_RESOLVED = 2;
  static final int CM_CONNECT_REQUEST = 4;
  static final int CM_CONNECT_RESPONSE = 5;
  static final int CM_UNREACHABLE = 7;
  static final int CM_REJECTED = 8;
  static final int CM_ESTABLISHED = 9;
  static final int CM_DISCONNECTED = 10;
  static final int CM_MULTICAST_JOIN = 12;

  private Abi() {}
}
