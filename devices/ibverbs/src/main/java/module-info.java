/** The {@code ibverbs} device: real cards, through the system's libibverbs and librdmacm. */
module dev.verbena.ibverbs {
  requires dev.verbena.core;
  requires dev.verbena.linux;

  provides dev.verbena.core.spi.DeviceProvider with
      dev.verbena.ibverbs.IbverbsProvider;
}
