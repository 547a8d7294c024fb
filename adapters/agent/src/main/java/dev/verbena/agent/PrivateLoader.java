package dev.verbena.agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads from the jar's folder {@code private}, where the program cannot see a class or clash with
 * one. A {@code URLClassLoader} would start the JDK's network classes before the program does.
 */
final class PrivateLoader extends ClassLoader {
  private static final String FOLDER = "private/";

  static {
    registerAsParallelCapable();
  }

  private final ZipFile jar;

  PrivateLoader(File file) throws IOException {
    super(platformLoader());
    jar = new ZipFile(file);
  }

  private static ClassLoader platformLoader() {
    ClassLoader loader = ClassLoader.getSystemClassLoader();
    while (loader.getParent() != null) {
      loader = loader.getParent();
    }
    return loader;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    ZipEntry entry = jar.getEntry(FOLDER + name.replace('.', '/') + ".class");
    if (entry == null) {
      throw new ClassNotFoundException(name);
    }
    try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
      byte[] bytes = new byte[(int) entry.getSize()];
      in.readFully(bytes);
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    ZipEntry entry = jar.getEntry(FOLDER + name);
    try {
      return entry == null ? super.getResourceAsStream(name) : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) throws IOException {
    if (jar.getEntry(FOLDER + name) == null) {
      return Collections.emptyEnumeration();
    }
    URI uri = URI.create("jar:" + new File(jar.getName()).toURI() + "!/" + FOLDER + name);
    return Collections.enumeration(Collections.singleton(uri.toURL()));
  }
}
