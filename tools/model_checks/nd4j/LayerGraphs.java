import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.enums.DataFormat;
import org.nd4j.enums.ImageResizeMethod;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDataFormat;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMDirectionMode;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMLayerConfig;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.GRUWeights;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;

/** The layers of networks, and image ops. Heights and widths differ, to show any mix-up. */
final class LayerGraphs {
  private LayerGraphs() {}

  static void addTo(WriteGraphs graphs) {
    convolutions(graphs);
    windows(graphs);
    denseLayers(graphs);
    recurrentLayers(graphs);
    images(graphs);
  }

  private static SDVariable planar(Sample s) {
    return s.x(2, 3, 7, 8);
  }

  private static SDVariable interleaved(Sample s) {
    return s.between(0, 1, 2, 6, 8, 3);
  }

  private static Conv2DConfig.Conv2DConfigBuilder window() {
    return Conv2DConfig.builder().kH(3).kW(2).sH(2).sW(1).paddingMode(PaddingMode.VALID);
  }

  private static Pooling2DConfig.Pooling2DConfigBuilder pool() {
    return Pooling2DConfig.builder().kH(3).kW(2).sH(2).sW(1).paddingMode(PaddingMode.VALID);
  }

  private static void convolutions(WriteGraphs graphs) {
    graphs.add("conv2d", s -> s.sd.cnn.conv2d(
        planar(s), s.weights(3, 2, 3, 4), s.weights(4), window().pH(1).dW(2).build()));
    graphs.add("conv2d_same", s -> s.sd.cnn.conv2d(interleaved(s), s.weights(3, 2, 3, 4),
        window().paddingMode(PaddingMode.SAME).dataFormat("NHWC").build()));
    graphs.add("conv2d_oiyx", s -> s.sd.cnn.conv2d(
        planar(s), s.weights(4, 3, 3, 2), window().weightsFormat(WeightsFormat.OIYX).build()));
    graphs.add("depthwise", s -> s.sd.cnn.depthWiseConv2d(
        planar(s), s.weights(3, 2, 3, 2), s.weights(6), window().build()));
    graphs.add("separable", s -> s.sd.cnn.separableConv2d(
        planar(s), s.weights(3, 2, 3, 2), s.weights(1, 1, 6, 4), s.weights(4), window().build()));
    for (PaddingMode mode : PaddingMode.values()) {
      graphs.add("conv1d_" + mode, s -> s.sd.cnn.conv1d(s.x(2, 3, 9), s.weights(3, 3, 4),
          s.weights(4), Conv1DConfig.builder().k(3).s(2).paddingMode(mode).build()));
    }
    graphs.add("conv3d", s -> s.sd.cnn.conv3d(s.x(1, 4, 5, 6, 2), s.weights(2, 3, 2, 2, 3),
        Conv3DConfig.builder().kD(2).kH(3).kW(2).sW(2).pH(1).paddingMode(PaddingMode.VALID)
            .dataFormat("NDHWC").build()));
    for (boolean same : new boolean[] {false, true}) {
      graphs.add("deconv2d_" + same, s -> s.sd.cnn.deconv2d(planar(s), s.weights(3, 2, 4, 3),
          s.weights(4), DeConv2DConfig.builder().kH(3).kW(2).sH(2).isSameMode(same).build()));
    }
    graphs.add("deconv3d", s -> s.sd.cnn.deconv3d(s.x(1, 2, 3, 4, 5), s.weights(2, 3, 2, 3, 2),
        DeConv3DConfig.builder().kD(2).kH(3).kW(2).sH(2).dataFormat("NCDHW").build()));
  }

  private static void windows(WriteGraphs graphs) {
    graphs.add("max_pool", s -> s.sd.cnn.maxPooling2d(planar(s), pool().pH(1).build()));
    graphs.add("max_pool_same", s -> s.sd.cnn.maxPooling2d(
        interleaved(s), pool().paddingMode(PaddingMode.SAME).isNHWC(true).build()));
    graphs.add("avg_pool", s -> s.sd.cnn.avgPooling2d(planar(s), pool().pH(1).build()));
    graphs.add("avg_pool_same", s -> s.sd.cnn.avgPooling2d(
        interleaved(s), pool().paddingMode(PaddingMode.SAME).isNHWC(true).build()));
    Pooling3DConfig box = Pooling3DConfig.builder().kD(2).kH(3).kW(2).sD(1).sH(2).sW(3)
        .isSameMode(true).isNCDHW(true).build();
    graphs.add("max_pool_3d", s -> s.sd.cnn.maxPooling3d(s.x(1, 2, 4, 5, 6), box));
    graphs.add("avg_pool_3d", s -> s.sd.cnn.avgPooling3d(s.x(1, 2, 4, 5, 6), box));
    graphs.add("im2col", s -> s.sd.cnn.im2Col(planar(s), window().pW(1).build()));
    graphs.add("patches",
        s -> s.sd.cnn.extractImagePatches(interleaved(s), 3, 2, 2, 1, 1, 1, true));
    graphs.add("patches_dilated",
        s -> s.sd.cnn.extractImagePatches(interleaved(s), 2, 5, 1, 3, 2, 1, true));
    graphs.add("upsampling2d", s -> s.sd.cnn.upsampling2d(planar(s), 2, 3, true));
    graphs.add("upsampling3d", s -> s.sd.cnn.upsampling3d(s.x(1, 2, 3, 2, 2), false, 1, 2, 3));
    graphs.add("space_to_depth", s -> s.sd.cnn.spaceToDepth(interleaved(s), 2, DataFormat.NHWC));
    graphs.add("depth_to_space", s -> s.sd.cnn.depthToSpace(s.x(1, 8, 2, 3), 2, DataFormat.NCHW));
    graphs.add("space_to_batch", s -> s.sd.cnn.spaceToBatch(
        interleaved(s), new int[] {2, 2}, new int[] {1, 1}, 0, 2));
    graphs.add("batch_to_space", s -> s.sd.cnn.batchToSpace(
        s.x(4, 2, 3, 2), new int[] {2, 2}, new int[] {1, 0}, 0, 2));
    graphs.add("lrn", s -> s.sd.cnn.localResponseNormalization(planar(s),
        LocalResponseNormalizationConfig.builder().depth(2).alpha(0.3).beta(0.6).bias(2).build()));
  }

  private static void denseLayers(WriteGraphs graphs) {
    graphs.add("linear", s -> s.sd.nn.linear(s.x(), s.weights(4, 5), s.weights(5)));
    graphs.add("relu_layer", s -> s.sd.nn.reluLayer(s.x(), s.weights(4, 5), s.weights(5)));
    graphs.add("bias_add", s -> s.sd.nn.biasAdd(planar(s), s.weights(3), true));
    graphs.add("softmax", s -> s.sd.nn.softmax(s.x(2, 3, 4)));
    graphs.add("softmax_axis", s -> s.sd.nn.softmax(s.x(2, 3, 4), 1));
    graphs.add("log_softmax", s -> s.sd.nn.logSoftmax(s.x()));
    graphs.add("log_softmax_axis", s -> s.sd.nn.logSoftmax(s.x(), 0));
    graphs.add("batch_norm", s -> s.sd.nn.batchNorm(
        planar(s), s.weights(3), s.between(1, 2, 3), s.weights(3), s.weights(3), 0.01, 1));
    graphs.add("layer_norm", s -> s.sd.nn.layerNorm(s.x(), s.weights(4), s.weights(4), true, 1));
    graphs.add("layer_norm_last", s -> s.sd.nn.layerNorm(s.x(2, 3, 4), s.weights(4), false, 2));
    graphs.add("attention", s -> s.sd.nn.dotProductAttention(
        s.x(3, 5, 2), s.x(3, 5, 4), s.x(3, 6, 4), s.unit().gt(0.3).castTo(s.x().dataType()), true));
    graphs.add("multi_head_attention", s -> s.sd.nn.multiHeadDotProductAttention(
        s.x(2, 5, 3), s.x(2, 5, 4), s.x(2, 5, 4), s.weights(2, 3, 5), s.weights(2, 3, 5),
        s.weights(2, 3, 5), s.weights(6, 7), null, true));
  }

  private static void recurrentLayers(WriteGraphs graphs) {
    graphs.addMany("lstm", s -> lstm(s, LSTMDataFormat.TNS, LSTMDirectionMode.FWD));
    graphs.addMany("lstm_backward", s -> lstm(s, LSTMDataFormat.NST, LSTMDirectionMode.BWD));
    graphs.addMany("lstm_summed", s -> lstm(s, LSTMDataFormat.NTS, LSTMDirectionMode.BIDIR_SUM));
    graphs.addMany("lstm_joined", s -> lstm(s, LSTMDataFormat.NST, LSTMDirectionMode.BIDIR_CONCAT));
    graphs.addMany("lstm_apart",
        s -> lstm(s, LSTMDataFormat.T2NS, LSTMDirectionMode.BIDIR_EXTRA_DIM));
    graphs.add("gru", s -> s.sd.rnn.gru(
        s.x(5, 2, 4), s.x(2, 3), s.weights(4, 9), s.weights(3, 9), s.weights(9)));
    graphs.addMany("gru_cell", s -> s.sd.rnn.gruCell(s.x(2, 4), s.x(2, 3),
        GRUWeights.builder().ruWeight(s.weights(7, 6)).cWeight(s.weights(7, 3))
            .ruBias(s.weights(6)).cBias(s.weights(3)).build()));
  }

  /** Four features and three units. */
  private static SDVariable[] lstm(Sample s, LSTMDataFormat format, LSTMDirectionMode direction) {
    boolean both = direction != LSTMDirectionMode.FWD && direction != LSTMDirectionMode.BWD;
    LSTMLayerWeights weights = LSTMLayerWeights.builder()
        .weights(both ? s.weights(2, 4, 12) : s.weights(4, 12))
        .rWeights(both ? s.weights(2, 3, 12) : s.weights(3, 12))
        .bias(both ? s.weights(2, 12) : s.weights(12))
        .peepholeWeights(both ? s.weights(2, 9) : s.weights(9))
        .build();
    LSTMLayerConfig config = LSTMLayerConfig.builder()
        .lstmdataformat(format).directionMode(direction)
        .gateAct(LSTMActivations.SIGMOID).cellAct(LSTMActivations.TANH)
        .outAct(both ? LSTMActivations.SOFTSIGN : LSTMActivations.TANH)
        .retFullSequence(true).retLastH(true).retLastC(true)
        .build();
    SDVariable x = format == LSTMDataFormat.NST ? s.x(2, 4, 5) : s.x(2, 5, 4);
    return s.sd.rnn.lstmLayer(x, weights, config);
  }

  private static void images(WriteGraphs graphs) {
    for (ImageResizeMethod method : ImageResizeMethod.values()) {
      graphs.add(method.name(), s -> s.sd.image.imageResize(interleaved(s), s.ints(9, 5), method));
    }
    graphs.add("resize_aligned", s -> s.sd.image.resizeBiLinear(interleaved(s), 9, 5, true, false));
    graphs.add("crop_and_resize", s -> s.sd.image.cropAndResize(
        interleaved(s), s.unit(), s.ints(1, 0, 1), s.ints(3, 2)));
    graphs.add("suppression", s -> s.sd.image.nonMaxSuppression(
        s.between(0, 1, 12, 4), s.between(0, 1, 12), 4, 0.1, 0.2));
    graphs.add("contrast", s -> s.sd.image.adjustContrast(interleaved(s), 1.5));
    graphs.add("hue", s -> s.sd.image.adjustHue(interleaved(s), 0.2));
    graphs.add("saturation", s -> s.sd.image.adjustSaturation(interleaved(s), 0.5));
    graphs.add("rgb_to_hsv", s -> s.sd.image.rgbToHsv(interleaved(s)));
    graphs.add("hsv_to_rgb", s -> s.sd.image.hsvToRgb(interleaved(s)));
    graphs.add("rgb_to_yuv", s -> s.sd.image.rgbToYuv(interleaved(s)));
    graphs.add("yuv_to_rgb", s -> s.sd.image.yuvToRgb(interleaved(s)));
    graphs.add("rgb_to_yiq", s -> s.sd.image.rgbToYiq(interleaved(s)));
    graphs.add("yiq_to_rgb", s -> s.sd.image.yiqToRgb(interleaved(s)));
  }
}
