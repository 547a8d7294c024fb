package dev.verbena.agent.card;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The secret by which agents on two hosts know each other. No kernel can tell another host which
 * process holds a socket, so an agent takes the word of whoever has the key at the peer's address.
 */
final class ClusterKey {
  static final int SIGNATURE_BYTES = 32;

  private static final String ALGORITHM = "HmacSHA256";
  private static final int LEAST_CHARACTERS = 32;
  private static final int MOST_BYTES = 4096;
  private static final SecureRandom RANDOM = new SecureRandom();

  final Path file;
  private final SecretKeySpec key;

  /** Reads the key. Where it is the user's own and there is none, it makes one first. */
  ClusterKey() throws IOException {
    String named = System.getProperty("verbena.agent.key");
    file =
        named != null
            ? Path.of(named)
            : Path.of(System.getProperty("user.home"), ".verbena", "key");
    if (named == null && file.isAbsolute() && Files.notExists(file)) {
      create();
    }
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw bad("is missing, or cannot be read");
    }
    Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
    if (mode.contains(PosixFilePermission.OTHERS_READ)
        || mode.contains(PosixFilePermission.OTHERS_WRITE)) {
      throw bad("is open to all users; run chmod o= on it");
    } else if (Files.size(file) > MOST_BYTES) {
      throw bad("has over " + MOST_BYTES + " bytes");
    }
    String text;
    try {
      text = Files.readString(file).replace("\uFEFF", "").strip();
    } catch (CharacterCodingException _) {
      throw bad("is not UTF-8 text");
    }
    if (text.length() < LEAST_CHARACTERS) {
      throw bad("has under " + LEAST_CHARACTERS + " characters");
    }
    key = new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM);
  }

  static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  byte[] sign(String text) throws IOException {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IOException("this JVM cannot compute " + ALGORITHM + ": " + e.getMessage(), e);
    }
  }

  /** A link appears whole and only once, even where many hosts share the folder. */
  private void create() throws IOException {
    Path draft;
    try {
      draft = Files.createTempFile(Files.createDirectories(file.resolveSibling("")), "key", "");
    } catch (IOException e) {
      throw bad("cannot be made: " + e);
    }
    try {
      Files.writeString(draft, HexFormat.of().formatHex(random(LEAST_CHARACTERS)) + "\n");
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException _) {
      // Another agent was first.
    } finally {
      Files.delete(draft);
    }
  }

  private IOException bad(String fault) {
    return new IOException("the key " + file + " " + fault);
  }
}
