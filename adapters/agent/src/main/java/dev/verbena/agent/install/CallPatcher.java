package dev.verbena.agent.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns calls, and reads of static fields, into calls of static methods (JVMS chapters 4 and 6).
 *
 * <p>The instructions have one length and leave the stack alike, so only their three bytes change,
 * and the constant pool grows. The JDK's class file API would rebuild each method, in a JVM that
 * has compiled nothing yet.
 */
final class CallPatcher {
  /** A method or field that the class uses. */
  record Member(int index, String owner, String name, String descriptor) {}

  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int NAME_AND_TYPE = 12;
  private static final int POOL_COUNT_AT = 8;

  private static final int IINC = 0x84;
  private static final int TABLESWITCH = 0xaa;
  private static final int LOOKUPSWITCH = 0xab;
  private static final int GETSTATIC = 0xb2;
  private static final int INVOKEVIRTUAL = 0xb6;
  private static final int INVOKESTATIC = 0xb8;
  private static final int WIDE = 0xc4;

  /** The length of each instruction, by opcode, in rows of 16. Three vary, and have 0. */
  private static final String LENGTHS =
      "1111111111111111"
          + "2323322222111111"
          + "1111111111111111"
          + "1111112222211111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111111111111111"
          + "1111311111111111"
          + "1111111113333333"
          + "3333333332001111"
          + "1133333335532311"
          + "3311043355";

  private final byte[] bytes;
  private final int[] constants;
  private final int poolEnd;

  /** For each constant, the one that takes its place in calls, or 0. */
  private final int[] replacements;

  private final ByteArrayOutputStream added = new ByteArrayOutputStream();
  private int count;

  CallPatcher(byte[] classFile) {
    bytes = classFile.clone();
    count = u2(POOL_COUNT_AT);
    constants = new int[count];
    replacements = new int[count];
    int at = POOL_COUNT_AT + 2;
    int index = 1;
    while (index < count) {
      int tag = bytes[at];
      constants[index] = at;
      index += tag == 5 || tag == 6 ? 2 : 1;
      at +=
          switch (tag) {
            case UTF8 -> 3 + u2(at + 1);
            case CLASS, 8, 16, 19, 20 -> 3;
            case 15 -> 4;
            case 3, 4, FIELD, METHOD, 11, NAME_AND_TYPE, 17, 18 -> 5;
            case 5, 6 -> 9;
            default -> throw new ClassFormatError("A constant has the unknown tag " + tag);
          };
    }
    poolEnd = at;
  }

  /** Returns the methods and fields of a name that the class uses. */
  List<Member> members(String name) {
    List<Member> found = new ArrayList<>();
    for (int index = 1; index < constants.length; index++) {
      int at = constants[index];
      if (at != 0 && (bytes[at] == METHOD || bytes[at] == FIELD)) {
        int nameAndType = constants[u2(at + 3)];
        if (isText(u2(nameAndType + 1), name)) {
          String owner = text(u2(constants[u2(at + 1)] + 1));
          found.add(new Member(index, owner, name, text(u2(nameAndType + 3))));
        }
      }
    }
    return found;
  }

  /** Has a static method called in a member's place. It takes a call's receiver first. */
  void divert(Member member, String owner, String name, String descriptor) {
    int type = add(CLASS, addText(owner), -1);
    int nameAndType = add(NAME_AND_TYPE, addText(name), addText(descriptor));
    replacements[member.index()] = add(METHOD, type, nameAndType);
  }

  byte[] toBytes() {
    int at = poolEnd + 6;
    at += 2 + 2 * u2(at);
    patchMembers(patchMembers(at));
    return ByteBuffer.allocate(bytes.length + added.size())
        .put(bytes, 0, poolEnd)
        .put(added.toByteArray())
        .put(bytes, poolEnd, bytes.length - poolEnd)
        .putShort(POOL_COUNT_AT, (short) count)
        .array();
  }

  /** Goes through the fields or the methods, and returns where they end. */
  private int patchMembers(int start) {
    int at = start + 2;
    for (int members = u2(start); members > 0; members--) {
      int attributes = u2(at + 6);
      for (at += 8; attributes > 0; attributes--) {
        if (isText(u2(at), "Code")) {
          patchCode(at + 14, at + 14 + s4(at + 10));
        }
        at += 6 + s4(at + 2);
      }
    }
    return at;
  }

  private void patchCode(int start, int end) {
    for (int at = start; at < end; at += length(start, at)) {
      int opcode = bytes[at] & 0xff;
      if (opcode == GETSTATIC || opcode == INVOKEVIRTUAL || opcode == INVOKESTATIC) {
        int replacement = replacements[u2(at + 1)];
        if (replacement != 0) {
          bytes[at] = (byte) INVOKESTATIC;
          bytes[at + 1] = (byte) (replacement >> 8);
          bytes[at + 2] = (byte) replacement;
        }
      }
    }
  }

  private int length(int start, int at) {
    int opcode = bytes[at] & 0xff;
    int table = start + ((at - start + 4) & -4);
    return switch (opcode) {
      case TABLESWITCH -> table + 12 + 4 * (s4(table + 8) - s4(table + 4) + 1) - at;
      case LOOKUPSWITCH -> table + 8 + 8 * s4(table + 4) - at;
      case WIDE -> (bytes[at + 1] & 0xff) == IINC ? 6 : 4;
      default -> LENGTHS.charAt(opcode) - '0';
    };
  }

  private int addText(String text) {
    int index = add(UTF8, text.length(), -1);
    added.writeBytes(text.getBytes(ISO_8859_1));
    return index;
  }

  private int add(int tag, int first, int second) {
    added.write(tag);
    added.write(first >> 8);
    added.write(first);
    if (second >= 0) {
      added.write(second >> 8);
      added.write(second);
    }
    return count++;
  }

  private boolean isText(int index, String text) {
    return u2(constants[index] + 1) == text.length() && text(index).equals(text);
  }

  private String text(int index) {
    return new String(bytes, constants[index] + 3, u2(constants[index] + 1), ISO_8859_1);
  }

  private int u2(int at) {
    return (bytes[at] & 0xff) << 8 | (bytes[at + 1] & 0xff);
  }

  private int s4(int at) {
    return u2(at) << 16 | u2(at + 2);
  }
}
