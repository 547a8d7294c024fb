import dev.verbena.programs.workloads.Figure;
import dev.verbena.programs.workloads.Meter;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Shuffles 128 MiB between two executors, and collects 16 MiB from them. The argument says whether
 * they are on one host.
 */
public final class SparkClient {
  private static final int EXECUTORS = 2;
  private static final int PARTITIONS = 4;
  private static final int RECORDS = 32 << 10;
  private static final int COLLECTED = 4 << 10;
  private static final int RECORD_BYTES = 4 << 10;
  private static final int MOST_SEARCHES = 1000;

  private SparkClient() {}

  public static void main(String[] arguments) throws Exception {
    long checksum = IntStream.range(0, RECORDS).mapToLong(key -> checksum(record(key))).sum();
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("shuffle"))) {
      // This waits for both executors.
      fastBytes(spark);
      Meter meter = new Meter(() -> fastBytes(spark));
      // Executors send shuffle files with sendfile.
      meter.measure(Figure.bytes("shuffle").mayStayOnTcp(), () -> () -> shuffle(spark, checksum));
      Figure collect = Figure.bytes("collect");
      meter.measure(
          Boolean.parseBoolean(arguments[0]) ? collect : collect.mayStayOnTcp(),
          () -> () -> collect(spark));
    }
  }

  private static long shuffle(JavaSparkContext spark, long expected) {
    long checksum =
        records(spark, RECORDS)
            .partitionBy(new HashPartitioner(PARTITIONS))
            .map(SparkClient::checksum)
            .reduce(Long::sum);
    Meter.check(checksum == expected, "the checksum of a shuffle");
    return (long) RECORDS * RECORD_BYTES;
  }

  private static long collect(JavaSparkContext spark) {
    List<Tuple2<Integer, byte[]>> all = records(spark, COLLECTED).collect();
    for (int key = 0; key < COLLECTED; key++) {
      Meter.check(checksum(all.get(key)) == checksum(record(key)), "a collected record");
    }
    return (long) COLLECTED * RECORD_BYTES;
  }

  private static JavaPairRDD<Integer, byte[]> records(JavaSparkContext spark, int count) {
    int each = count / PARTITIONS;
    return spark
        .parallelize(IntStream.range(0, PARTITIONS).boxed().toList(), PARTITIONS)
        .flatMapToPair(
            part ->
                IntStream.range(part * each, (part + 1) * each)
                    .mapToObj(SparkClient::record)
                    .iterator());
  }

  private static Tuple2<Integer, byte[]> record(int key) {
    byte[] value = new byte[RECORD_BYTES];
    new SplittableRandom(key).nextBytes(value);
    return new Tuple2<>(key, value);
  }

  private static long checksum(Tuple2<Integer, byte[]> record) {
    CRC32 crc = new CRC32();
    crc.update(record._2());
    return crc.getValue() ^ record._1();
  }

  /** Runs small tasks until each executor has had one, and adds up their counters. */
  private static long fastBytes(JavaSparkContext spark) {
    Map<Long, Long> byProcess = new HashMap<>();
    for (int search = 0; byProcess.size() < EXECUTORS; search++) {
      Meter.check(search < MOST_SEARCHES, "an executor is missing");
      spark
          .parallelize(Collections.nCopies(PARTITIONS, 0), PARTITIONS)
          .map(zero -> new Tuple2<>(ProcessHandle.current().pid(), Meter.fastBytesHere()))
          .collect()
          .forEach(count -> byProcess.merge(count._1(), count._2(), Math::max));
    }
    return byProcess.values().stream().mapToLong(Long::longValue).sum();
  }
}
