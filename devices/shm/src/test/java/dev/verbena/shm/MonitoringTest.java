package dev.verbena.shm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Connection;
import dev.verbena.core.Device;
import dev.verbena.core.RdmaException;
import dev.verbena.core.Region;
import dev.verbena.testkit.ConnectedPair;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JMX and Flight Recorder are the core's, and need a device to show anything. */
final class MonitoringTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void jmxShowsCountersAndQueuesWhileADeviceIsOpen() throws Exception {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName devices = new ObjectName("dev.verbena:type=Device,*");
    Set<ObjectName> before = beans.queryNames(devices, null);
    try (ConnectedPair pair = ConnectedPair.open("shm", LOOPBACK)) {
      Connection client = pair.client();
      Region region = client.domain().allocate(10);
      assertTrue(client.receive(0, region));
      for (int i = 0; i < 3; i++) {
        assertTrue(client.work(i).data(region).send());
      }
      Set<ObjectName> opened = new HashSet<>(beans.queryNames(devices, null));
      opened.removeAll(before);
      assertEquals(2, opened.size());
      int senders = 0;
      for (ObjectName name : opened) {
        if (beans.getAttribute(name, "BytesSent").equals(30L)) {
          senders++;
          CompositeData shown = ((CompositeData[]) beans.getAttribute(name, "QueuePairs"))[0];
          assertEquals(
              List.of("CONNECTED", 3L, 3L, 1L),
              List.of(
                  shown.getAll(new String[] {"State", "Sends", "SendsQueued", "ReceivesQueued"})));
        }
      }
      assertEquals(1, senders);
    }
    assertEquals(before, beans.queryNames(devices, null));
  }

  @Test
  void flightRecorderSeesConnectionsAndFailures(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("recording.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      try (ConnectedPair pair = ConnectedPair.open("shm", LOOPBACK)) {
        assertTrue(pair.server().receive(0, pair.server().domain().allocate(7)));
        assertTrue(pair.client().work(0).data(pair.client().domain().allocate(7)).send());
        pair.server().completions().await(Duration.ofSeconds(60), Completion::check);
      }
      try (Device device = Device.open("shm")) {
        assertThrows(RdmaException.class, () -> device.connect(new InetSocketAddress(LOOPBACK, 9)));
      }
      recording.dump(file);
    }
    List<RecordedEvent> events =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().startsWith("dev.verbena."))
            .sorted(Comparator.comparing(RecordedEvent::getEndTime))
            .toList();
    assertEquals(
        List.of("Connected", "Connected", "Disconnected", "Disconnected", "Failure"),
        events.stream().map(event -> event.getEventType().getLabel()).toList());
    assertEquals(7, events.get(2).getLong("bytesIn") + events.get(3).getLong("bytesIn"));
    assertEquals("REFUSED", events.getLast().getString("reason"));
    assertEquals("shm", events.getLast().getString("device"));
    assertTrue(events.getLast().getString("problem").contains("127.0.0.1:9"));
  }
}
