package dev.verbena.benchmarks;

import java.util.List;
import java.util.Locale;

/** A device or a layer, with its speed targets. */
enum Suite {
  SHM,
  IWARP,
  ROCE,

  TRANSPORT,
  SDP,
  RDS,
  DAT,
  SCALE,
  LOAD;

  List<Row> rows() {
    return switch (this) {
      case SHM -> ShmRows.rows();
      case IWARP -> IwarpRows.rows();
      case ROCE -> RoceRows.rows();

      case TRANSPORT -> TransportRows.rows();
      case SDP -> SdpRows.rows();
      case RDS -> RdsRows.rows();
      case DAT -> DatRows.rows();
      case SCALE -> ScaleRows.rows();
      case LOAD -> LoadRows.rows();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
