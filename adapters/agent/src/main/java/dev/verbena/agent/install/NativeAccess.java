package dev.verbena.agent.install;

import java.lang.module.ModuleDescriptor;
import java.util.Set;
import jdk.internal.access.JavaLangAccess;
import jdk.internal.access.SharedSecrets;

/**
 * Lets the agent's own copy of verbena call the C library, with no flag. The JVM grants that to all
 * unnamed modules or to none, so the packages that need it get a module of their own.
 */
final class NativeAccess {
  private static boolean granted;

  private NativeAccess() {}

  /** Must come before any class of those packages is loaded. */
  static synchronized void grant() {
    if (granted) {
      return;
    }
    ModuleDescriptor descriptor =
        ModuleDescriptor.newAutomaticModule("dev.verbena.agent.system")
            .packages(
                Set.of(
                    "dev.verbena.linux",
                    "dev.verbena.ibverbs.binding",
                    "dev.verbena.ibverbs.memory"))
            .build();
    JavaLangAccess access = SharedSecrets.getJavaLangAccess();
    Module module = access.defineModule(NativeAccess.class.getClassLoader(), descriptor, null);
    access.addReadsAllUnnamed(module);
    for (Module other : ModuleLayer.boot().modules()) {
      access.addReads(module, other);
    }
    access.addEnableNativeAccess(module);
    granted = true;
  }
}
