package dev.verbena.agent;

import static dev.verbena.agent.Jvms.AGENT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "Sockets move on Linux alone")
final class InstallTest {
  private static final int JAVA_8 = 52;

  @RegisterExtension final Jvms jvms = new Jvms();

  @Test
  void aProgramCanSeeTwoClassesOfTheJarWhichJava8CanLoad() throws IOException {
    try (ZipFile jar = new ZipFile(Jvms.JAR)) {
      List<String> visible =
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class") && !name.startsWith("private/"))
              .sorted()
              .toList();
      assertEquals(
          List.of("dev/verbena/agent/Agent.class", "dev/verbena/agent/PrivateLoader.class"),
          visible);
      for (String name : visible) {
        byte[] start = jar.getInputStream(jar.getEntry(name)).readNBytes(8);
        assertEquals(JAVA_8, ByteBuffer.wrap(start).getShort(6));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xverify:all", "--illegal-native-access=deny", "twice"})
  void itWorksSilentlyWithOtherFlags(String flag) throws Exception {
    List<String> flags = List.of(AGENT, flag.equals("twice") ? AGENT : flag);
    assertEquals("shm", jvms.run(flags, Programs.class, "path", 0));
  }

  @Test
  void aProgramCanStillChooseIpv4AndGainsNoAccessToTheJdk() throws Exception {
    assertEquals("0.0.0.0 false", jvms.run(List.of(AGENT), Programs.class, "untouched", 0));
  }

  @Test
  void elsewhereItSaysSoInOneLineAndTheProgramRuns() throws Exception {
    assertEquals(
        """
        verbena's agent leaves this program on TCP: it needs Linux on x86-64 or AArch64, \
        and this is Linux on riscv64
        0.0.0.0 false\
        """,
        jvms.run(List.of(AGENT, "-Dos.arch=riscv64"), Programs.class, "untouched", 0));
  }
}
