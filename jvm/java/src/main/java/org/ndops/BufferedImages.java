package org.ndops;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Copies pixels between tensors and AWT's images. No other class needs the module java.desktop.
 *
 * <p>Tensors are [height, width, channels], where 1 to 4 channels are grey, grey and alpha, RGB and
 * RGBA, and alpha is never premultiplied. As in {@code decodeImage}, grey and RGB samples are taken
 * as they are stored, without the gamma that {@link BufferedImage#getRGB} applies to grey.
 */
public final class BufferedImages {
  private static final int MAX_CHANNELS = 4;
  /** 65535 / 255. */
  private static final float DEPTH_RATIO = 257;

  private BufferedImages() {}

  /** Returns an image of any type, or a sub-image, as RGB of uint8. */
  public static Tensor toTensor(Scope scope, BufferedImage image) {
    return toTensor(scope, image, 3, DType.UINT8);
  }

  /**
   * Returns an image of any type, or a sub-image, as a tensor.
   *
   * @param scope which owns the result
   * @param image which is only read
   * @param channels from 1 to 4, or 0 for those of the image; alpha is dropped without blending or
   *     added as opaque, and colour becomes grey as in {@code rgbToGrayscale}
   * @param dtype uint8 or uint16; samples are scaled to its range
   */
  public static Tensor toTensor(Scope scope, BufferedImage image, int channels, DType dtype) {
    if (channels < 0 || channels > MAX_CHANNELS) {
      throw NdopsException.invalid("channels must be from 0 to 4, got " + channels);
    }
    if (dtype != DType.UINT8 && dtype != DType.UINT16) {
      throw NdopsException.invalid("dtype must be uint8 or uint16, got " + dtype);
    }
    if ((long) image.getWidth() * image.getHeight() * MAX_CHANNELS > Integer.MAX_VALUE) {
      String message = "the image has too many pixels for a Java array; convert sub-images";
      throw new NdopsException(ErrorCode.UNSUPPORTED, message, null);
    }
    try (Scope steps = Scope.open(scope.device(), scope.threads())) {
      boolean keepsAlpha = image.getColorModel().hasAlpha() && channels % 2 == 0;
      Tensor pixels = hasPlainSamples(image.getColorModel())
          ? samplesOf(steps, image) : unpack(steps, image, keepsAlpha ? 4 : 3);
      pixels = withDType(steps, pixels, dtype);
      return (channels == 0 ? pixels : withChannels(steps, pixels, channels)).moveTo(scope);
    }
  }

  /**
   * Returns a new image. For uint8 with 1, 3 and 4 channels its type is {@code TYPE_BYTE_GRAY},
   * {@code TYPE_3BYTE_BGR} and {@code TYPE_4BYTE_ABGR}.
   *
   * @param pixels [height, width], [height, width, channels] or [1, height, width, channels], on
   *     any device, of uint8, uint16, or bool for black and white
   */
  public static BufferedImage toImage(Tensor pixels) {
    int rank = pixels.rank();
    long channels = rank > 2 ? pixels.dim(-1) : 1;
    if (rank < 2 || rank > 4 || (rank == 4 && pixels.dim(0) != 1) || channels > MAX_CHANNELS
        || pixels.size() == 0) {
      throw NdopsException.invalid(
          "an image is one picture of 1 to 4 channels, on the last axis, but got " + pixels);
    }
    Object samples = switch (pixels.dtype()) {
      case UINT8 -> pixels.toByteArray();
      case UINT16 -> pixels.toShortArray();
      case BOOL -> blackAndWhite(pixels.toBooleanArray());
      default -> throw NdopsException.invalid(
          "an image holds bool, uint8 or uint16, but got " + pixels + "; scale and cast it");
    };
    int rows = rank == 4 ? 1 : 0;
    int height = (int) pixels.dim(rows);
    int width = (int) pixels.dim(rows + 1);
    BufferedImage image = blank(width, height, (int) channels, samples instanceof short[]);
    image.getRaster().setDataElements(0, 0, width, height, samples);
    return image;
  }

  /** Whether a raster's data elements are already a tensor's. */
  private static boolean hasPlainSamples(ColorModel model) {
    int space = model.getColorSpace().getType();
    int type = model.getTransferType();
    return model instanceof ComponentColorModel && !model.isAlphaPremultiplied()
        && (space == ColorSpace.TYPE_GRAY || space == ColorSpace.TYPE_RGB)
        && (type == DataBuffer.TYPE_BYTE || type == DataBuffer.TYPE_USHORT)
        && Arrays.stream(model.getComponentSize())
            .allMatch(bits -> bits == DataBuffer.getDataTypeSize(type));
  }

  /** The raster copies them: taking its buffer would end the image's hardware acceleration. */
  private static Object dataElements(BufferedImage image) {
    return image.getRaster().getDataElements(0, 0, image.getWidth(), image.getHeight(), null);
  }

  private static Tensor samplesOf(Scope scope, BufferedImage image) {
    long[] shape = {image.getHeight(), image.getWidth(), image.getRaster().getNumBands()};
    Object samples = dataElements(image);
    return samples instanceof byte[] bytes ? scope.tensor(DType.UINT8, bytes, shape)
        : scope.tensor(DType.UINT16, (short[]) samples, shape);
  }

  private static Tensor unpack(Scope scope, BufferedImage image, int channels) {
    int[] colors = colorsOf(image);
    int redShift = image.getType() == BufferedImage.TYPE_INT_BGR ? 0 : 16;
    byte[] samples = new byte[colors.length * channels];
    for (int pixel = 0, at = 0; pixel < colors.length; pixel++, at += channels) {
      int color = colors[pixel];
      samples[at] = (byte) (color >> redShift);
      samples[at + 1] = (byte) (color >> 8);
      samples[at + 2] = (byte) (color >> (16 - redShift));
      if (channels == MAX_CHANNELS) {
        samples[at + 3] = (byte) (color >> 24);
      }
    }
    return scope.tensor(DType.UINT8, samples, image.getHeight(), image.getWidth(), channels);
  }

  /** ARGB, or BGR for an image of that type. */
  private static int[] colorsOf(BufferedImage image) {
    int type = image.getType();
    if (type == BufferedImage.TYPE_INT_RGB || type == BufferedImage.TYPE_INT_ARGB
        || type == BufferedImage.TYPE_INT_BGR) {
      return (int[]) dataElements(image);
    }
    int width = image.getWidth();
    if (image.getColorModel() instanceof IndexColorModel palette) {
      int[] colors = image.getRaster().getSamples(0, 0, width, image.getHeight(), 0, (int[]) null);
      Arrays.setAll(colors, pixel -> palette.getRGB(colors[pixel]));
      return colors;
    }
    return image.getRGB(0, 0, width, image.getHeight(), null, 0, width);
  }

  private static Tensor withDType(Scope scope, Tensor pixels, DType dtype) {
    if (pixels.dtype() == dtype) {
      return pixels;
    }
    Tensor values = scope.cast(pixels, DType.FLOAT32);
    return scope.cast(dtype == DType.UINT16 ? scope.multiply(values, DEPTH_RATIO)
        : scope.round(scope.divide(values, DEPTH_RATIO)), dtype);
  }

  private static Tensor withChannels(Scope scope, Tensor pixels, int channels) {
    int stored = (int) pixels.dim(2);
    if (stored == channels) {
      return pixels;
    }
    Tensor colors = stored < 3 ? pick(scope, pixels, new int[channels < 3 ? 1 : 3])
        : pick(scope, pixels, IntStream.range(0, 3).toArray());
    if (stored >= 3 && channels < 3) {
      colors = scope.rgbToGrayscale(colors);
    }
    if (channels % 2 == 1) {
      return colors;
    }
    Tensor alpha = stored % 2 == 0 ? pick(scope, pixels, stored - 1)
        : scope.broadcastTo(scope.scalar(pixels.dtype(), (1 << 8 * pixels.dtype().bytes()) - 1),
            pixels.dim(0), pixels.dim(1), 1);
    return scope.concat(List.of(colors, alpha), o -> o.axis(2));
  }

  private static Tensor pick(Scope scope, Tensor pixels, int... channels) {
    return scope.gather(pixels, scope.tensor(channels), o -> o.axis(2));
  }

  private static byte[] blackAndWhite(boolean[] mask) {
    byte[] samples = new byte[mask.length];
    for (int pixel = 0; pixel < mask.length; pixel++) {
      samples[pixel] = (byte) (mask[pixel] ? 255 : 0);
    }
    return samples;
  }

  private static BufferedImage blank(int width, int height, int channels, boolean isDeep) {
    if (!isDeep && channels >= 3) {
      return new BufferedImage(width, height,
          channels == 3 ? BufferedImage.TYPE_3BYTE_BGR : BufferedImage.TYPE_4BYTE_ABGR);
    }
    boolean hasAlpha = channels % 2 == 0;
    ColorModel model = new ComponentColorModel(
        ColorSpace.getInstance(channels < 3 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB), hasAlpha,
        false, hasAlpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
        isDeep ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
    return new BufferedImage(model, model.createCompatibleWritableRaster(width, height), false,
        null);
  }
}
