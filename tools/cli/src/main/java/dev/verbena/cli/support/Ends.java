package dev.verbena.cli.support;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;

/**
 * This process and a second one that it starts.
 *
 * @param launcher the command, such as {@code ssh HOST}, that runs the second elsewhere; or empty
 */
public record Ends(
    String device,
    InetAddress address,
    String peerDevice,
    InetAddress peerAddress,
    Map<String, String> settings,
    List<String> launcher) {}
