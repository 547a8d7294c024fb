import dev.verbena.programs.workloads.Figure;
import dev.verbena.programs.workloads.Meter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Produces and consumes records of 1 KiB, each with its offset as its key. */
public final class KafkaClient {
  private static final TopicPartition PARTITION = new TopicPartition("programs", 0);
  private static final byte[] VALUE = Meter.data(1024);

  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Future<RecordMetadata> last;
  private long produced;
  private long consumed;

  private KafkaClient(Map<String, Object> settings) {
    producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, Object> settings = Map.of("bootstrap.servers", "127.0.0.1:" + arguments[0]);
    // This waits for the broker to start.
    try (Admin admin = Admin.create(settings)) {
      admin.createTopics(List.of(new NewTopic(PARTITION.topic(), 1, (short) 1))).all().get();
    }
    new KafkaClient(settings).measure();
  }

  private void measure() throws Exception {
    try (producer;
        consumer) {
      // The new partition takes a moment to get its leader.
      sendAndWait();
      Meter meter = new Meter();
      meter.measure(
          Figure.operations("synchronous sends", 1).atLeast(1.2), () -> this::sendAndWait);
      meter.measure(Figure.bytes("produce"), Streaming::new);
      consumer.assign(List.of(PARTITION));
      consumer.seek(PARTITION, 0);
      // The broker sends from its files with sendfile.
      meter.measure(Figure.bytes("consume").mayStayOnTcp(), () -> this::poll);
    }
  }

  private long send() {
    byte[] key = ByteBuffer.allocate(Long.BYTES).putLong(produced++).array();
    last = producer.send(new ProducerRecord<>(PARTITION.topic(), key, VALUE));
    return VALUE.length;
  }

  /** Without the flush, each send would measure the producer's linger of 5 ms. */
  private void awaitSent() throws Exception {
    producer.flush();
    Meter.check(last.get().offset() == produced - 1, "the offset of the last record");
  }

  private long sendAndWait() throws Exception {
    long bytes = send();
    awaitSent();
    return bytes;
  }

  private long poll() {
    long bytes = 0;
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(30))) {
      Meter.check(
          ByteBuffer.wrap(record.key()).getLong() == consumed++
              && Arrays.equals(VALUE, record.value()),
          "a record");
      bytes += VALUE.length;
    }
    Meter.check(bytes > 0, "no record came");
    if (consumed == produced) {
      consumed = 0;
      consumer.seek(PARTITION, 0);
    }
    return bytes;
  }

  private final class Streaming implements Meter.Operation {
    @Override
    public long run() {
      return send();
    }

    @Override
    public void finish() throws Exception {
      awaitSent();
    }
  }
}
