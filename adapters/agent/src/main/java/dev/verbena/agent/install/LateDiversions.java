package dev.verbena.agent.install;

import dev.verbena.agent.boot.NettyCalls;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Changes the classes that few programs load, as they load: Netty's and the MBean server's. */
final class LateDiversions implements ClassFileTransformer {
  static final String BEAN_FACTORY = "java/lang/management/ManagementFactory";

  private static final String CHANNEL = "/channel/";
  private static final String[] NETTY = {
    "unix/FileDescriptor", "unix/Socket", "epoll/LinuxSocket", "epoll/Native"
  };

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name == null || redefined != null) {
      return null;
    } else if (loader == null) {
      return name.equals(BEAN_FACTORY) ? withBean(bytes) : null;
    }
    for (String suffix : NETTY) {
      if (name.endsWith(suffix)) {
        String channel = name.substring(0, name.length() - suffix.length());
        return channel.endsWith(CHANNEL) && channel.contains("netty")
            ? netty(loader, channel, bytes)
            : null;
      }
    }
    return null;
  }

  private static byte[] withBean(byte[] bytes) {
    CallPatcher patcher = new CallPatcher(bytes);
    for (CallPatcher.Member member : patcher.members("createMBeanServer")) {
      if (member.descriptor().startsWith("()")) {
        patcher.divert(
            member, "dev/verbena/agent/boot/BeanCalls", member.name(), member.descriptor());
      }
    }
    return patcher.toBytes();
  }

  private static byte @Nullable [] netty(ClassLoader loader, String channel, byte[] bytes) {
    try {
      Class.forName(NettyCalls.class.getName(), false, loader);
      return NettyDiversions.transform(bytes, channel);
    } catch (ClassNotFoundException _) {
      // Its loader hides the boot loader's classes, so none of this Netty is changed.
      return null;
    } catch (RuntimeException | LinkageError e) {
      NettyCalls.refuse("the agent cannot change this Netty: " + e);
      return null;
    }
  }
}
