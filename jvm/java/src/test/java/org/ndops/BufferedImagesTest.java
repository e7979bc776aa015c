package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class BufferedImagesTest extends ScopedTest {
  private final Random random = new Random(1);

  @Test
  void everyColourTypeGivesItsColoursInASubImageToo() {
    for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
      if (type == BufferedImage.TYPE_BYTE_GRAY || type == BufferedImage.TYPE_USHORT_GRAY) {
        continue;
      }
      BufferedImage whole = new BufferedImage(13, 7, type);
      whole.setRGB(0, 0, 13, 7, random.ints(13 * 7).toArray(), 0, 13);
      for (BufferedImage image : List.of(whole, whole.getSubimage(3, 2, 9, 4))) {
        for (int channels = 3; channels <= 4; channels++) {
          Tensor pixels = BufferedImages.toTensor(scope, image, channels, DType.UINT8);
          assertArrayEquals(new long[] {image.getHeight(), image.getWidth(), channels},
              pixels.shape());
          assertArrayEquals(colours(image, channels), pixels.toByteArray(), "type " + type);
        }
        assertEquals(image.getColorModel().hasAlpha() ? 4 : 3,
            BufferedImages.toTensor(scope, image, 0, DType.UINT8).dim(2));
      }
    }
  }

  @Test
  void greyIsTakenWithoutGamma() {
    BufferedImage grey = new BufferedImage(3, 2, BufferedImage.TYPE_BYTE_GRAY);
    grey.getRaster().setPixels(0, 0, 3, 2, new int[] {1, 2, 3, 4, 50, 100});
    assertArrayEquals(new byte[] {50, 50, 50, 100, 100, 100},
        BufferedImages.toTensor(scope, grey.getSubimage(1, 1, 2, 1)).toByteArray());

    BufferedImage deep = new BufferedImage(3, 1, BufferedImage.TYPE_USHORT_GRAY);
    deep.getRaster().setPixels(0, 0, 3, 1, new int[] {128, 129, 65535});
    assertArrayEquals(new byte[] {0, 1, -1},
        BufferedImages.toTensor(scope, deep, 1, DType.UINT8).toByteArray());
  }

  @Test
  void agreesWithDecodeImageOnWhatImageIoReads() throws IOException {
    for (DType depth : List.of(DType.UINT8, DType.UINT16)) {
      for (int stored = 1; stored <= 4; stored++) {
        Tensor file = scope.encodeImage(noise(depth, stored));
        BufferedImage image = ImageIO.read(new ByteArrayInputStream(file.toByteArray()));
        for (long channels : new long[] {0, 1, 2, 3, 4}) {
          Tensor expected = scope.decodeImage(file, o -> o.channels(channels).dtype(depth));
          assertSame(expected, BufferedImages.toTensor(scope, image, (int) channels, depth));
        }
      }
    }
  }

  @Test
  void aTensorBecomesAnImageOfAStandardType() {
    int[] types = {0, BufferedImage.TYPE_BYTE_GRAY, BufferedImage.TYPE_CUSTOM,
        BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_4BYTE_ABGR};
    for (int channels = 1; channels <= 4; channels++) {
      Tensor pixels = noise(DType.UINT8, channels);
      BufferedImage image = BufferedImages.toImage(scope.expandDims(pixels, 0));
      assertEquals(types[channels], image.getType());
      if (channels >= 3) {
        assertArrayEquals(pixels.toByteArray(), colours(image, channels));
      }
      assertSame(pixels, BufferedImages.toTensor(scope, image, 0, DType.UINT8));
      Tensor deep = BufferedImages.toTensor(scope, image, 0, DType.UINT16);
      assertSame(scope.multiply(scope.cast(pixels, DType.UINT16), 257), deep);
      deep = noise(DType.UINT16, channels);
      assertSame(deep,
          BufferedImages.toTensor(scope, BufferedImages.toImage(deep), 0, DType.UINT16));
    }
    BufferedImage mask = BufferedImages.toImage(scope.tensor(new boolean[] {true, false}, 2, 1));
    assertArrayEquals(new int[] {255, 0}, mask.getRaster().getPixels(0, 0, 1, 2, (int[]) null));
  }

  @Test
  void refusesWhatIsNoPicture() {
    for (Tensor wrong : List.of(scope.tensor(new float[1], 1, 1), noise(DType.UINT8, 5),
        scope.allocate(DType.UINT8, 2, 1, 1, 3), scope.allocate(DType.UINT8, 0, 1),
        scope.allocate(DType.UINT8, 3))) {
      assertThrows(NdopsException.class, () -> BufferedImages.toImage(wrong));
    }
    BufferedImage image = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
    assertThrows(NdopsException.class, () -> BufferedImages.toTensor(scope, image, 5, DType.UINT8));
    assertThrows(NdopsException.class, () -> BufferedImages.toTensor(scope, image, 3, DType.INT8));
  }

  private Tensor noise(DType dtype, int channels) {
    int[] samples = random.ints(5 * 7 * channels, 0, 1 << 8 * dtype.bytes()).toArray();
    return scope.cast(scope.tensor(samples, 5, 7, channels), dtype);
  }

  private void assertSame(Tensor expected, Tensor actual) {
    assertEquals(expected.toString(), actual.toString());
    assertArrayEquals(scope.cast(expected, DType.INT32).toIntArray(),
        scope.cast(actual, DType.INT32).toIntArray(), expected.toString());
  }

  /** Pixel by pixel, as AWT sees them. */
  private static byte[] colours(BufferedImage image, int channels) {
    int[] shifts = {16, 8, 0, 24};
    byte[] samples = new byte[image.getWidth() * image.getHeight() * channels];
    for (int at = 0; at < samples.length; at++) {
      int pixel = at / channels;
      int colour = image.getRGB(pixel % image.getWidth(), pixel / image.getWidth());
      samples[at] = (byte) (colour >> shifts[at % channels]);
    }
    return samples;
  }
}
