package dev.verbena.dat;

/**
 * An entry of the registry: the eight fields of a line of {@code dat.conf}.
 *
 * @param name the adapter's name
 * @param version the API version
 * @param threadSafety whether the adapter is thread-safe
 * @param isDefault whether it goes before other entries of the same name, version and thread safety
 * @param library a C provider's library, or {@code verbena}, or {@code verbena:DEVICE}
 * @param providerVersion that library's version, which is not used
 * @param iaParams an address, a host name, a network interface or a card, and then a port; several,
 *     separated by commas, to fail over between
 * @param platformParams for a {@code verbena} library, the device's settings as {@code NAME=VALUE}
 */
public record ProviderEntry(
    String name,
    ApiVersion version,
    ThreadSafety threadSafety,
    boolean isDefault,
    String library,
    String providerVersion,
    String iaParams,
    String platformParams) {

  /** Makes a thread-safe entry for a device. With empty parameters, it has all local addresses. */
  public static ProviderEntry of(String name, ApiVersion version, String device, String iaParams) {
    return new ProviderEntry(
        name, version, ThreadSafety.THREADSAFE, true, "verbena:" + device, "verbena", iaParams, "");
  }

  /** Returns a copy with another thread safety. */
  public ProviderEntry with(ThreadSafety safety) {
    return new ProviderEntry(
        name, version, safety, isDefault, library, providerVersion, iaParams, platformParams);
  }
}
