/** The {@code iwarp} device. */
module dev.verbena.iwarp {
  requires dev.verbena.core;
  requires dev.verbena.soft;
  requires jdk.net;
  requires static dev.verbena.linux;

  provides dev.verbena.core.spi.DeviceProvider with
      dev.verbena.iwarp.IwarpProvider;
}
