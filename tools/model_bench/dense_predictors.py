"""Networks whose results cover the image: a segmenter and a detector."""

import numpy as np

from .builder import Builder, Value


def unet(b: Builder) -> list[Value]:
    """Four levels on a 256x256 image, of 32 to 256 channels."""

    def two_layers(x: Value, channels: int) -> Value:
        return b.conv(b.conv(x, channels, 3, 1, "relu"), channels, 3, 1, "relu")

    levels = [two_layers(b.image(256), 32)]
    for channels in (64, 128, 256):
        levels.append(two_layers(b.pool("MaxPool", levels[-1], 2, 2), channels))
    x = levels.pop()
    for skipped in reversed(levels):
        channels = skipped.channels
        x = b.op(
            "ConvTranspose",
            x,
            b.weights(x.channels, channels, 2, 2, deviation=x.channels**-0.5),
            b.weights(channels),
            channels=channels,
            kernel_shape=[2, 2],
            strides=[2, 2],
        )
        x = two_layers(b.concat(skipped, x), channels)
    return [b.conv(x, 1, 1, 1, "sigmoid")]


def detector(b: Builder) -> list[Value]:
    """The layers of YOLOv8n on a 640x640 image, as far as box distances and 80 class scores."""
    classes, bins = 80, 16

    def conv(x: Value, channels: int, size: int = 3, stride: int = 1) -> Value:
        return b.conv(x, channels, size, stride, "silu")

    def partial_stage(x: Value, channels: int, depth: int = 1, residual: bool = False) -> Value:
        parts = b.split(conv(x, channels, 1), 2)
        for _ in range(depth):
            y = conv(parts[-1], channels // 2)
            y = b.conv(y, channels // 2, 3, 1, "silu", gain=0.5 if residual else 1)
            parts.append(b.op("Add", parts[-1], y) if residual else y)
        return conv(b.concat(*parts), channels, 1)

    def doubled(x: Value) -> Value:
        no_region, scales = Value(""), b.constant(np.array([1, 1, 2, 2], np.float32))
        mapping = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return b.op("Resize", x, no_region, scales, channels=x.channels, mode="nearest", **mapping)

    def head(levels: list[Value], channels: int) -> Value:
        maps = [b.conv(conv(conv(x, channels), channels), channels) for x in levels]
        return b.op("Concat", *(b.reshape(x, channels, -1) for x in maps), axis=2)

    x = partial_stage(conv(conv(b.image(640), 16, 3, 2), 32, 3, 2), 32, 1, residual=True)
    fine = partial_stage(conv(x, 64, 3, 2), 64, 2, residual=True)
    middle = partial_stage(conv(fine, 128, 3, 2), 128, 2, residual=True)
    coarse = partial_stage(conv(middle, 256, 3, 2), 256, 1, residual=True)
    pyramid = [conv(coarse, 128, 1)]
    for _ in range(3):
        pyramid.append(b.pool("MaxPool", pyramid[-1], 5, 1))
    coarse = b.conv(b.concat(*pyramid), 256, 1, 1, "silu", gain=0.5)

    middle = partial_stage(b.concat(doubled(coarse), middle), 128)
    fine = partial_stage(b.concat(doubled(middle), fine), 64)
    middle = partial_stage(b.concat(conv(fine, 64, 3, 2), middle), 128)
    coarse = partial_stage(b.concat(conv(middle, 128, 3, 2), coarse), 256)

    # Each side of a box is the mean of a distribution over distances.
    logits = b.reshape(head([fine, middle, coarse], 4 * bins), 4, bins, -1)
    odds = b.op("Softmax", b.transpose(logits, 0, 2, 1, 3), axis=1)
    distances = b.constant(np.arange(bins, dtype=np.float32).reshape(1, bins, 1, 1))
    boxes = b.reshape(b.op("Conv", odds, distances, kernel_shape=[1, 1]), 4, -1)
    return [boxes, b.op("Sigmoid", head([fine, middle, coarse], classes))]
