/** The {@code roce} device. */
module dev.verbena.roce {
  requires dev.verbena.core;
  requires dev.verbena.linux;
  requires dev.verbena.soft;

  provides dev.verbena.core.spi.DeviceProvider with
      dev.verbena.roce.RoceProvider;
}
