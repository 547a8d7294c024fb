package dev.verbena.programs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a process runs.
 *
 * @param prefix runs a command there
 */
record Host(String address, List<String> prefix) {
  /**
   * Makes network namespaces on one bridge, which is in the first. They reach nothing else, and end
   * with the run's processes. It needs root.
   */
  static List<Host> inNamespaces(Run run, int count) throws IOException, InterruptedException {
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Child holder =
          run.start(
              "namespace" + i, List.of("unshare", "--net", "sh", "-c", "echo made; exec cat"));
      holder.awaitOutput("made");
      String pid = String.valueOf(holder.process().pid());
      Host host = new Host("10.0.0." + (i + 1), List.of("nsenter", "--net", "--target", pid));
      if (i == 0) {
        host.ip(run, "link add eth0 type bridge");
      } else {
        hosts.getFirst().ip(run, "link add to" + i + " type veth peer name eth0 netns " + pid);
        hosts.getFirst().ip(run, "link set to" + i + " master eth0 up");
      }
      host.ip(run, "address add " + host.address + "/24 dev eth0");
      host.ip(run, "link set eth0 up");
      host.ip(run, "link set lo up");
      hosts.add(host);
    }
    return hosts;
  }

  private void ip(Run run, String arguments) throws IOException, InterruptedException {
    run.execute("ip", Run.join(prefix, List.of(("ip " + arguments).split(" ", -1))));
  }
}
