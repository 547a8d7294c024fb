package dev.verbena.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Lets a test, or every test of a class, take a {@link ConnectedPair} as a parameter. Each test
 * gets its own pair, which its {@code BeforeEach} and {@code AfterEach} methods share. The pair and
 * all that was made from it are closed after the test.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(ConnectedPairResolver.class)
public @interface WithConnectedPair {
  /**
   * Names the device. By default it is the one in the system property or JUnit configuration
   * parameter {@code verbena.test.device}, or else {@code shm}.
   */
  String device() default "";

  /**
   * Gives the local IP address to connect over; a card needs its own. By default it is the one in
   * {@code verbena.test.address}, or else the loopback address.
   */
  String address() default "";
}
