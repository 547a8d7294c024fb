package dev.verbena.agent.strict;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassDefinition;
import java.util.Set;

/** Has methods of the JDK's call their namesakes in another class, with their first argument. */
final class Prologues {
  private Prologues() {}

  /**
   * Returns the changed class.
   *
   * @param methods each a name and a descriptor
   */
  static ClassDefinition add(Class<?> type, String calls, Set<String> methods) throws IOException {
    ClassModel model;
    try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
      model = ClassFile.of().parse(in.readAllBytes());
    }
    if (!model.methods().stream().map(Prologues::signature).toList().containsAll(methods)) {
      throw new IOException("this JDK's " + type.getName() + " lacks one of " + methods);
    }
    ClassTransform transform =
        (builder, element) -> {
          if (element instanceof MethodModel method && methods.contains(signature(method))) {
            builder.transformMethod(
                method,
                MethodTransform.transformingCode(
                    new Prologue(ClassDesc.of(calls), model.thisClass().asSymbol(), method)));
          } else {
            builder.with(element);
          }
        };
    return new ClassDefinition(type, ClassFile.of().transformClass(model, transform));
  }

  private static String signature(MethodModel method) {
    return method.methodName().stringValue() + method.methodType().stringValue();
  }

  private record Prologue(ClassDesc calls, ClassDesc owner, MethodModel method)
      implements CodeTransform {
    @Override
    public void atStart(CodeBuilder code) {
      ClassDesc first = method.methodTypeSymbol().parameterType(0);
      code.aload(0)
          .aload(1)
          .invokestatic(
              calls,
              method.methodName().stringValue(),
              MethodTypeDesc.of(ConstantDescs.CD_void, owner, first));
    }

    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      code.with(element);
    }
  }
}
