package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;

/** Registers the sample ops, and gives each test a scope that must leave no memory behind. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class SampleTest {
  final Scope scope = Scope.open();

  @BeforeAll
  static void loadSampleOps() {
    SampleOps.load();
  }

  @AfterEach
  void leavesNoLiveBytes() {
    scope.close();
    assertEquals(0, Ndops.memoryStats().liveBytes());
  }
}
