package dev.verbena.architecture;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.core.importer.Location;
import com.tngtech.archunit.core.importer.Locations;
import com.tngtech.archunit.library.GeneralCodingRules;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Timer;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One API in the middle: devices plug in below it, and everything else knows no device. */
final class LayersTest {
  /** Its jar keeps them off the class path. */
  private static final String AGENTS_CLASSES =
      "../../adapters/agent/target/classes/private/dev/verbena/agent";

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importLocations(
              Stream.concat(
                      Locations.ofPackage("dev.verbena").stream(),
                      Stream.of(Location.of(Path.of(AGENTS_CLASSES))))
                  .toList());

  private static final String API = "dev.verbena.core";
  private static final String SPI = "dev.verbena.core.spi";
  private static final String SUPPORT = "dev.verbena.core.support";
  private static final String JMX = "javax.management..";
  private static final String TLS = "javax.net.ssl";
  private static final String SOFT = "dev.verbena.soft..";
  private static final String LINUX = "dev.verbena.linux..";
  private static final String TRANSPORT = "dev.verbena.transport..";
  private static final String SDP = "dev.verbena.sdp..";
  private static final String RDS = "dev.verbena.rds..";
  private static final String DAT = "dev.verbena.dat..";

  /** What each module may use besides itself and the JDK. */
  private static final Map<String, List<String>> ARROWS =
      Map.ofEntries(
          arrows("runtime"),
          arrows("core", JMX, "jdk.jfr", TLS),
          arrows("linux", API),
          arrows("soft", API, SUPPORT, SPI),
          arrows("shm", API, SPI, SUPPORT, SOFT, LINUX),
          arrows("iwarp", API, SPI, SUPPORT, SOFT, TLS, LINUX),
          arrows("roce", API, SPI, SUPPORT, SOFT, LINUX),
          arrows("ibverbs", API, SPI, LINUX),
          arrows("transport", API, SUPPORT),
          arrows("sdp", API, SUPPORT, "javax.net.."),
          arrows("agent", API, SDP, LINUX, JMX, "javax.crypto..", "jdk.internal..", "sun.net"),
          arrows("micrometer", JMX, "io.micrometer.core.instrument.."),
          arrows("netty", API, SDP, "io.netty.."),
          arrows("rds", API, SUPPORT, TLS),
          arrows("dat", API, SUPPORT, TLS),
          arrows("testkit", API, "org.junit..", "com.sun.management"),
          arrows(
              "cli",
              API,
              TRANSPORT,
              SDP,
              RDS,
              DAT,
              JMX,
              "com.sun.tools.attach",
              "javax.net",
              TLS,
              "picocli..",
              "com.fasterxml.jackson.core..",
              "dev.verbena.testkit.conformance",
              "org.junit.platform..",
              "org.HdrHistogram..",
              "com.sun.management"),
          arrows("examples", API, "javax.net", TRANSPORT, SDP, RDS, DAT));

  private static Map.Entry<String, List<String>> arrows(String module, String... packages) {
    return Map.entry(module, List.of(packages));
  }

  static Set<String> modules() {
    return PRODUCT.stream()
        .map(type -> type.getPackageName().split("\\.", -1)[2])
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @ParameterizedTest
  @MethodSource("modules")
  void aModuleUsesOnlyWhatItsArrowsAllow(String module) {
    assertTrue(ARROWS.containsKey(module), "Give the module " + module + " its arrows");
    String own = "dev.verbena." + module + "..";
    List<String> allowed =
        new ArrayList<>(
            List.of(
                own,
                "dev.verbena.runtime",
                "java..",
                "jdk.net",
                "org.jspecify.annotations",
                "com.google.errorprone.annotations"));
    allowed.addAll(ARROWS.get(module));
    classes()
        .that()
        .resideInAPackage(own)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed.toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void nativeWorkGoesThroughTheForeignFunctionApiAlone() {
    noClasses()
        .that()
        // It works inside the JDK's sockets, and checks that it knows that JDK.
        .resideOutsideOfPackage("dev.verbena.agent..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("sun..", "jdk.internal..")
        .check(PRODUCT);
    noMethods().should().haveModifier(JavaModifier.NATIVE).check(PRODUCT);
  }

  @Test
  void whatNeedsOnlyTheJdkCallsNoNativeCode() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.verbena.core..", SOFT, "dev.verbena.iwarp..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(Linker.class)
        .check(PRODUCT);
  }

  @Test
  void onlyTheRuntimeStartsThreadsOrSpins() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.verbena.runtime",
            "dev.verbena.cli..",
            "dev.verbena.examples..",
            "dev.verbena.testkit..")
        .should()
        .accessTargetWhere(
            target(owner(assignableTo(Thread.class)))
                .and(
                    target(
                        nameMatching(
                            "start|startVirtualThread|ofVirtual|ofPlatform|onSpinWait|yield"))))
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Executors.class, ThreadPoolExecutor.class, ForkJoinPool.class, Timer.class)
        .check(PRODUCT);
  }

  @Test
  void librariesLeaveTheStandardStreamsAlone() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.verbena.cli..", "dev.verbena.agent", "dev.verbena.examples..")
        // It is the main class of the conformance suite's second process.
        .and()
        .doNotHaveSimpleName("ChildHost")
        // Logging has stopped by the time that it runs.
        .and()
        .doNotHaveSimpleName("ExitTasks")
        .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(IO.class)
        .check(PRODUCT);
  }

  @Test
  void everyPackageIsNullMarked() {
    List<String> unmarked =
        PRODUCT.stream()
            .map(JavaClass::getPackage)
            .distinct()
            .filter(each -> !each.isAnnotatedWith(NullMarked.class))
            .map(JavaPackage::getName)
            .toList();
    assertEquals(List.of(), unmarked);
  }
}
