package dev.verbena.testkit.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Marks a test of the suite. By default it runs once for each place that the far end can be in. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@TestTemplate
@ExtendWith(Runs.class)
@interface Check {
  Place[] value() default {Place.ONE_PROCESS, Place.TWO_PROCESSES};
}
