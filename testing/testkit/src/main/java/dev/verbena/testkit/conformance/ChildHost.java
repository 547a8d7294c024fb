package dev.verbena.testkit.conformance;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A child JVM that runs the jobs it reads from its standard input. Starting one is slow, so it
 * serves test after test until it is killed.
 */
final class ChildHost implements Host, AutoCloseable {
  private record Reply(@Nullable Object value, @Nullable Throwable thrown)
      implements Serializable {}

  private static List<Long> handlersAtStart = List.of();

  private volatile @Nullable Process process;

  /** The child's side. It exits when the parent closes the pipe, or dies. */
  public static void main(String[] args) throws IOException, ClassNotFoundException {
    OutputStream replies = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    System.setOut(System.err);
    handlersAtStart = SignalHandlers.now();
    LocalHost host = new LocalHost();
    try {
      while (true) {
        write(replies, run((Job<?>) read(System.in), host));
      }
    } catch (EOFException _) {
      Runtime.getRuntime().halt(0);
    }
  }

  /** In the child, returns the signal handlers from before any device was loaded. */
  static List<Long> handlersAtStart() {
    return handlersAtStart;
  }

  boolean isRunning() {
    Process child = process;
    return child != null && child.isAlive();
  }

  /** Starts a child unless one is running. */
  ChildHost started() throws Exception {
    if (!isRunning()) {
      kill();
      List<String> command =
          new ArrayList<>(
              System.getProperty("verbena.conformance.launcher", "")
                  .lines()
                  .flatMap(Pattern.compile(" +")::splitAsStream)
                  .toList());
      Collections.addAll(
          command,
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "--enable-native-access=ALL-UNNAMED",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          // Only what the load tests make hot is worth optimising.
          "-XX:Tier4InvocationThreshold=50000",
          "-XX:Tier4MinInvocationThreshold=6000",
          "-XX:Tier4CompileThreshold=150000",
          "-XX:Tier4BackEdgeThreshold=400000",
          // The JVM's own warnings would otherwise land among the replies.
          "-XX:+DisplayVMOutputToStderr",
          "-Xlog:disable",
          "-ea",
          "-cp",
          classPath(),
          ChildHost.class.getName());
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }
    return this;
  }

  @Override
  @SuppressWarnings("unchecked") // The child returns what the job did.
  public <T> T execute(Job<T> job) throws Exception {
    Process child = requireNonNull(process, "The far JVM was killed");
    write(child.getOutputStream(), job);
    Reply reply;
    try {
      reply = (Reply) read(child.getInputStream());
    } catch (EOFException e) {
      throw new AssertionError("The far JVM ended with status " + child.waitFor(), e);
    }
    return switch (reply.thrown()) {
      case null -> (T) requireNonNull(reply.value());
      case Exception e -> throw e;
      case Throwable e -> throw (Error) e;
    };
  }

  @Override
  public void kill() throws InterruptedException {
    Process child = process;
    process = null;
    if (child != null) {
      child.destroyForcibly().waitFor();
    }
  }

  @Override
  public void close() throws InterruptedException {
    kill();
  }

  private static Reply run(Job<?> job, LocalHost host) {
    try {
      return new Reply(job.run(host), null);
    } catch (Exception | Error e) {
      return new Reply(null, e);
    }
  }

  /** Frames the object, so that one which cannot be serialised leaves the stream in step. */
  private static void write(OutputStream out, Object message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
      objects.writeObject(message);
    }
    new DataOutputStream(out).writeInt(bytes.size());
    bytes.writeTo(out);
    out.flush();
  }

  private static Object read(InputStream in) throws IOException, ClassNotFoundException {
    byte[] frame = in.readNBytes(new DataInputStream(in).readInt());
    return new ObjectInputStream(new ByteArrayInputStream(frame)).readObject();
  }

  /** Launchers may load the tests from the class path, the module path or a loader of their own. */
  private static String classPath() throws URISyntaxException, IOException {
    Set<String> entries = new LinkedHashSet<>();
    for (ClassLoader loader = ChildHost.class.getClassLoader();
        loader != null;
        loader = loader.getParent()) {
      if (loader instanceof URLClassLoader urls) {
        for (URL url : urls.getURLs()) {
          entries.add(Path.of(url.toURI()).toString());
        }
      }
    }
    ModuleLayer.boot().configuration().modules().stream()
        .flatMap(module -> module.reference().location().stream())
        .filter(location -> "file".equals(location.getScheme()))
        .forEach(location -> entries.add(Path.of(location).toString()));
    entries.add(System.getProperty("java.class.path", ""));
    return String.join(File.pathSeparator, entries);
  }
}
