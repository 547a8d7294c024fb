/** The {@code shm} device. */
module dev.verbena.shm {
  requires dev.verbena.core;
  requires dev.verbena.linux;
  requires dev.verbena.soft;

  provides dev.verbena.core.spi.DeviceProvider with
      dev.verbena.shm.ShmProvider;
}
