package dev.verbena.agent.install;

import dev.verbena.agent.boot.NettyCalls;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Puts {@link NettyCalls} around the native methods of Netty's epoll transport. Netty so keeps its
 * own transport, and all that only it can do.
 */
final class NettyDiversions implements ClassTransform {
  /** The methods of {@link NettyCalls} that run before and after one, where not empty. */
  private record Around(String before, String after) {}

  private static final String PREFIX = "verbena$";
  private static final String BUFFER = "(ILjava/nio/ByteBuffer;II)I";
  private static final ClassDesc CALLS = ClassDesc.of(NettyCalls.class.getName());
  private static final Map<String, Around> KNOWN = new HashMap<>();

  /** Natives that move bytes, but never those of a connected TCP socket, begin with these. */
  private static final List<String> OTHERS =
      List.of("sendTo", "recvFrom", "sendFd", "recvFd", "sendmmsg", "recvmmsg", "recvmsg");

  private static final List<String> SUSPECTS =
      List.of("read", "write", "send", "recv", "splice", "epollWait", "epollCtl", "epollBusy");

  static {
    know("newSocketStreamFd(Z)I", "", "afterSocket");
    know("accept(I[B)I", "", "afterAccept");
    know("connect(IZ[BII)I", "connect", "");
    know("shutdown(IZZ)I", "shutdown", "");
    know("close(I)I", "close", "");
    know("isTcpNoDelay(I)I", "isNoDelay", "");
    know("setTcpNoDelay(II)V", "setNoDelay", "");
    for (String name : List.of("read", "recv")) {
      know(name + BUFFER, "readBuffer", "afterRead");
      know(name + "Address(IJII)I", "readAddress", "afterRead");
    }
    for (String name : List.of("write", "send")) {
      know(name + BUFFER, "writeBuffer", "afterWrite");
      know(name + "Address(IJII)I", "writeAddress", "afterWrite");
    }
    know("writevAddresses(IJI)J", "writeVectors", "afterWrite");
    know("writev(I[Ljava/nio/ByteBuffer;IIJ)J", "writeToTcp", "afterWrite");
    know("sendFile(ILDefaultFileRegion;JJJ)J", "writeToTcp", "afterWrite");
    know("splice0(IJIJJ)I", "splice", "afterSplice");
    know("epollCtlAdd0(III)I", "", "afterControl");
    know("epollCtlMod0(III)I", "", "afterControl");
    know("epollCtlDel0(II)I", "", "afterRemove");
    know("epollWait(IJII)I", "epollWait", "afterWait");
    know("epollBusyWait0(IJI)I", "epollBusyWait", "afterWait");
    know("epollWait0(IJIIIIJ)J", "epollWaitTimed", "afterWaitTimed");
  }

  private final List<Wrapper> wrappers = new ArrayList<>();

  private NettyDiversions() {}

  private static void know(String method, String before, String after) {
    KNOWN.put(method, new Around(before, after));
  }

  /**
   * Returns a class whose calls of its own natives go through new methods.
   *
   * @param channel the package {@code io/netty/channel/}, as this copy of Netty has it
   */
  static byte[] transform(byte[] bytes, String channel) {
    ClassModel model = ClassFile.of().parse(bytes);
    String own = model.thisClass().asInternalName();
    CallPatcher patcher = new CallPatcher(bytes);
    NettyDiversions additions = new NettyDiversions();
    for (MethodModel method : model.methods()) {
      if (!method.flags().has(AccessFlag.NATIVE)) {
        continue;
      }
      String name = method.methodName().stringValue();
      String descriptor = method.methodType().stringValue();
      Around around = KNOWN.get(name + descriptor.replace(channel, ""));
      if (around != null
          && method.flags().has(AccessFlag.PRIVATE)
          && method.flags().has(AccessFlag.STATIC)) {
        additions.wrappers.add(
            new Wrapper(model.thisClass().asSymbol(), name, method.methodTypeSymbol(), around));
        for (CallPatcher.Member member : patcher.members(name)) {
          if (member.owner().equals(own) && member.descriptor().equals(descriptor)) {
            patcher.divert(member, own, PREFIX + name, descriptor);
          }
        }
      } else if (startsWithAny(name, SUSPECTS) && !startsWithAny(name, OTHERS)) {
        NettyCalls.refuse("this Netty's " + name + " is not as the agent knows it");
      }
    }
    return ClassFile.of().transformClass(ClassFile.of().parse(patcher.toBytes()), additions);
  }

  private static boolean startsWithAny(String name, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void accept(ClassBuilder builder, ClassElement element) {
    builder.with(element);
  }

  @Override
  public void atEnd(ClassBuilder builder) {
    int flags = ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC;
    for (Wrapper wrapper : wrappers) {
      builder.withMethodBody(PREFIX + wrapper.name(), wrapper.type(), flags, wrapper);
    }
  }

  /** The code of one new method. It keeps the result as a long until it returns. */
  private record Wrapper(ClassDesc owner, String name, MethodTypeDesc type, Around around)
      implements Consumer<CodeBuilder> {
    @Override
    public void accept(CodeBuilder code) {
      TypeKind result = TypeKind.from(type.returnType());
      Label done = code.newLabel();
      if (!around.before().isEmpty()) {
        call(code, around.before(), 0);
        code.dup2().loadConstant(NettyCalls.PASS).lcmp().ifne(done).pop2();
      }
      loadArguments(code, type.parameterCount());
      code.invokestatic(owner, name, type);
      if (result == TypeKind.VOID) {
        code.lconst_0();
      } else if (result == TypeKind.INT) {
        code.i2l();
      }
      if (!around.after().isEmpty()) {
        call(code, around.after(), 1);
      }
      code.labelBinding(done);
      if (result == TypeKind.INT) {
        code.l2i();
      }
      code.return_(result);
    }

    private void call(CodeBuilder code, String hook, int onStack) {
      for (Method method : NettyCalls.class.getDeclaredMethods()) {
        if (method.getName().equals(hook)) {
          loadArguments(code, method.getParameterCount() - onStack);
          MethodType taken = MethodType.methodType(long.class, method.getParameterTypes());
          code.invokestatic(CALLS, hook, MethodTypeDesc.ofDescriptor(taken.descriptorString()));
          return;
        }
      }
      throw new NoSuchMethodError(hook);
    }

    private void loadArguments(CodeBuilder code, int count) {
      for (int i = 0; i < count; i++) {
        code.loadLocal(TypeKind.from(type.parameterType(i)).asLoadable(), code.parameterSlot(i));
      }
    }
  }
}
