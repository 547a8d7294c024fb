package dev.verbena.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbena.core.Completion;
import dev.verbena.core.Region;
import dev.verbena.testkit.ConnectedPair;
import dev.verbena.testkit.WithConnectedPair;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@WithConnectedPair
final class GreetingTest {
  @Test
  void theServerHearsTheClient(ConnectedPair pair) throws InterruptedException {
    Region inbox = pair.server().domain().allocate(64);
    assertTrue(pair.server().receive(1, inbox));

    Region message = pair.client().domain().allocate(64);
    message.memory().setString(0, "hello");
    assertTrue(pair.client().work(1).data(message).send());

    assertEquals(1, pair.server().completions().await(Duration.ofSeconds(10), Completion::check));
    assertEquals("hello", inbox.memory().getString(0));
  }
}
