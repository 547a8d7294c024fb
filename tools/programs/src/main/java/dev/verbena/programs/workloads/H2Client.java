package dev.verbena.programs.workloads;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;

/** Queries a table in the memory of an H2 server, whose port is the argument. */
public final class H2Client {
  private static final int ROWS = 10_000;
  private static final String PADDING = "x".repeat(96);

  private H2Client() {}

  public static void main(String[] arguments) throws Exception {
    String url = "jdbc:h2:tcp://127.0.0.1:" + arguments[0] + "/mem:programs";
    // The database lasts as long as this connection.
    try (Connection owner = DriverManager.getConnection(url);
        Statement statement = owner.createStatement()) {
      statement.execute(
          "CREATE TABLE items(id INT PRIMARY KEY, text VARCHAR) AS SELECT x, '%s' || x FROM SYSTEM_RANGE(1, %d)"
              .formatted(PADDING, ROWS));
      Meter meter = new Meter();
      meter.measure(Figure.operations("point queries", 1).atLeast(1.5), () -> points(url));
      meter.measure(Figure.operations("point queries", 8).atLeast(1.5), () -> points(url));
      meter.measure(Figure.bytes("table scans"), () -> () -> scan(statement));
      meter.measure(Figure.operations("connects", 1).mayStayOnTcp(), () -> () -> connect(url));
    }
  }

  private static Meter.Operation points(String url) throws SQLException {
    PreparedStatement query = prepare(DriverManager.getConnection(url));
    return () -> lookUp(query);
  }

  private static long connect(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return lookUp(prepare(connection));
    }
  }

  private static PreparedStatement prepare(Connection connection) throws SQLException {
    return connection.prepareStatement("SELECT text FROM items WHERE id = ?");
  }

  private static long lookUp(PreparedStatement query) throws SQLException {
    int id = 1 + ThreadLocalRandom.current().nextInt(ROWS);
    query.setInt(1, id);
    try (ResultSet rows = query.executeQuery()) {
      return checkNext(rows, id);
    }
  }

  private static long scan(Statement statement) throws SQLException {
    long bytes = 0;
    try (ResultSet rows = statement.executeQuery("SELECT text FROM items ORDER BY id")) {
      for (int id = 1; id <= ROWS; id++) {
        bytes += checkNext(rows, id);
      }
    }
    return bytes;
  }

  private static int checkNext(ResultSet rows, int id) throws SQLException {
    String expected = PADDING + id;
    Meter.check(rows.next() && rows.getString(1).equals(expected), "a row");
    return expected.length();
  }
}
