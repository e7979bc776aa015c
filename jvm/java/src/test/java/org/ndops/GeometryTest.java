package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class GeometryTest extends ScopedTest {
  @Test
  void aWindowIsTheSameFromTextAndFromFields() {
    String text = "size=3x4 stride=2x5 pad=1_6x0_-1 lhs_dilate=1x7 rhs_dilate=8x2 rhs_reversal=0x1";
    List<Window.Dimension> dimensions = List.of(new Window.Dimension(3, 2, 1, 6, 1, 8, false),
        new Window.Dimension(4, 5, 0, -1, 7, 2, true));
    assertEquals(text, Window.of(dimensions).toString());
    assertEquals(dimensions, Window.parse(text).dimensions());
    assertEquals(text.replace(" rhs_reversal=0x1", ""), Window.of(3, 4).withStrides(2, 5)
        .withPadding(new long[] {1, 0}, new long[] {6, -1}).withBaseDilation(1, 7)
        .withWindowDilation(8, 2).toString());
  }

  @Test
  void windowsAreValues() {
    assertEquals(Window.of(3), Window.parse("size=3 stride=1"));
    assertEquals(Window.of(3).hashCode(), Window.parse("size=3 stride=1").hashCode());
    assertNotEquals(Window.of(3), Window.of(3, 3));
    assertEquals(0, Window.of().rank());
  }

  @Test
  void paddingRulesAndShapes() {
    Window window = Window.of(2).withStrides(2);
    assertEquals("size=2 stride=2 pad=0_1", window.withSamePadding(5).toString());
    assertEquals("size=2 stride=2 pad=1_0", window.withSameLowerPadding(5).toString());
    assertArrayEquals(new long[] {2}, window.outputShape(5));
    assertArrayEquals(new long[] {3}, window.withCeilMode(5).outputShape(5));
    assertEquals(window, window.withSymmetricPadding(4).withValidPadding());
    assertEquals(2, window.dimensions().get(0).outputSize(5));
    assertEquals(7, Window.dilatedBound(3, 3));
    assertEquals(4, Window.stridedBound(10, 3, 2));
  }

  @Test
  void eachPredicateTellsItsCaseFromThePlainWindow() {
    Map<String, Predicate<Window>> cases = Map.of(
        "size=1x1 stride=1x2", Window::hasStride,
        "size=1x1 pad=1_1x0_0", Window::hasPadding,
        "size=1x1 pad=1_0x0_0", window -> !window.hasSymmetricPadding(),
        "size=1x1 pad=-1_-1x0_0", Window::hasNegativePadding,
        "size=1x1 lhs_dilate=2x1", window -> window.hasBaseDilation() && window.hasDilation(),
        "size=1x1 rhs_dilate=2x1", Window::hasWindowDilation,
        "size=1x1 rhs_reversal=1x1", Window::hasReversal,
        "size=1x1 rhs_reversal=1x0", window -> !window.allOrNoneReversed(),
        "size=1x2", Window::hasOverlap,
        "size=2x1", window -> !window.dimensions().get(0).isTrivial());
    cases.forEach((text, predicate) -> {
      assertTrue(predicate.test(Window.parse(text)), text);
      assertFalse(predicate.test(Window.of(1, 1)), text);
    });
  }

  @Test
  void paddings() {
    Padding padding = Padding.parse("1_3x0_-1_2");
    assertEquals(List.of(new Padding.Dimension(1, 3, 0), new Padding.Dimension(0, -1, 2)),
        padding.dimensions());
    assertEquals(padding, Padding.of(padding.dimensions()));
    assertArrayEquals(new long[] {6, 6}, padding.outputShape(2, 3));
    assertTrue(padding.hasInterior() && !padding.isSymmetric());
    Padding symmetric = Padding.symmetric(1, 2);
    assertEquals("1_1x2_2", symmetric.toString());
    assertTrue(symmetric.isSymmetric() && !symmetric.hasInterior());
  }

  @Test
  void refusesWhatIsMalformed() {
    assertRefused("at least 1", () -> Window.of(0));
    assertRefused("bogus", () -> Window.parse("bogus"));
    assertRefused("expected 1 strides", () -> Window.of(3).withStrides(1, 1));
    assertRefused("rank 2", () -> Window.of(3).outputShape(4, 4));
    assertRefused("limit", () -> Padding.symmetric(new long[33]));
    assertRefused("negative", () -> Padding.of(List.of(new Padding.Dimension(0, 0, -1))));
  }
}
