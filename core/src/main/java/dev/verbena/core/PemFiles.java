package dev.verbena.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Makes an {@link SSLContext} from the text files of RFC 7468. */
final class PemFiles {
  private static final int LARGEST_FILE = 8 << 20;

  /** The key store is never written, so its password protects nothing. */
  private static final char[] PASSWORD = {'-'};

  private PemFiles() {}

  static SSLContext context(
      @Nullable Path certificate, @Nullable Path key, @Nullable Path authorities) {
    if (certificate == null && key != null) {
      throw new IllegalArgumentException("The key " + key + " needs its certificate's file too");
    }
    try {
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(
          certificate == null ? null : keys(certificate, key == null ? certificate : key),
          authorities == null ? null : trust(authorities),
          null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("The JDK cannot use these PEM files: " + e, e);
    }
  }

  private static KeyManager[] keys(Path certificate, Path key)
      throws GeneralSecurityException, IOException {
    // Each file is read once, since it may be a pipe.
    String text = read(certificate);
    List<Certificate> chain = certificates(certificate, text);
    PrivateKey own =
        privateKey(
            key, key.equals(certificate) ? text : read(key), chain.getFirst().getPublicKey());
    if (own == null) {
      throw new IllegalArgumentException(
          "The key in " + key + " does not belong to the first certificate in " + certificate);
    }
    KeyStore store = emptyStore();
    store.setKeyEntry("own", own, PASSWORD, chain.toArray(new Certificate[0]));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD);
    return keys.getKeyManagers();
  }

  private static TrustManager[] trust(Path file) throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    for (Certificate authority : certificates(file, read(file))) {
      store.setCertificateEntry("authority" + store.size(), authority);
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust.getTrustManagers();
  }

  /** PKCS 12 would spend its time on deriving keys from the password. */
  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static List<Certificate> certificates(Path file, String text) {
    List<Certificate> found = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (byte[] block : blocks(file, text, "CERTIFICATE")) {
        found.add(factory.generateCertificate(new ByteArrayInputStream(block)));
      }
    } catch (CertificateException e) {
      throw new IllegalArgumentException(file + " has a damaged certificate: " + e.getMessage(), e);
    }
    return found;
  }

  /** Returns null if the key is not the other half of {@code shown}. */
  private static @Nullable PrivateKey privateKey(Path file, String text, PublicKey shown)
      throws GeneralSecurityException {
    if (!text.contains("BEGIN PRIVATE KEY") && text.contains(" PRIVATE KEY-----")) {
      throw new IllegalArgumentException(
          "The key in %s is %s; write a plain one with: openssl pkey -in %s -out plain-key.pem"
              .formatted(
                  file, text.contains("ENCRYPTED") ? "encrypted" : "not in PKCS 8 form", file));
    }
    var encoded = new PKCS8EncodedKeySpec(blocks(file, text, "PRIVATE KEY").getFirst());
    try {
      PrivateKey key = KeyFactory.getInstance(shown.getAlgorithm()).generatePrivate(encoded);
      return areOnePair(key, shown) ? key : null;
    } catch (InvalidKeySpecException | SignatureException ofAnotherKind) {
      return null;
    }
  }

  private static boolean areOnePair(PrivateKey key, PublicKey shown)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (shown.getAlgorithm()) {
              case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> shown.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(shown);
    return signature.verify(signed);
  }

  /** Decodes the blocks that have a label. There is at least one. */
  private static List<byte[]> blocks(Path file, String text, String label) {
    String begin = "-----BEGIN " + label + "-----";
    List<byte[]> found = new ArrayList<>();
    for (int at = text.indexOf(begin); at >= 0; at = text.indexOf(begin, at + 1)) {
      int end = text.indexOf("-----END " + label, at + begin.length());
      try {
        found.add(Base64.getMimeDecoder().decode(text.substring(at + begin.length(), end)));
      } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
        throw new IllegalArgumentException(
            "The " + label + " in " + file + " is damaged or cut short; copy the file again", e);
      }
    }
    if (found.isEmpty()) {
      throw new IllegalArgumentException(
          file + " has no line " + begin + "; it must be PEM text, not DER, PKCS 12 or UTF-16");
    }
    return found;
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
      if (bytes.length > LARGEST_FILE) {
        throw new IllegalArgumentException(file + " is over 8 MiB, which no PEM file is");
      }
      return new String(bytes, ISO_8859_1);
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException("There is no file " + file, e);
    } catch (AccessDeniedException e) {
      throw new IllegalArgumentException("This user may not read " + file, e);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
