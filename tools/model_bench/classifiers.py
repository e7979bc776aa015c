"""Convolutional classifiers of 224x224 images, with the layers of torchvision's models."""

from .builder import Activation, Builder, Value


def pool_and_classify(b: Builder, x: Value) -> list[Value]:
    return [b.classify(b.op("Flatten", b.op("GlobalAveragePool", x), axis=1))]


def resnet_stem(b: Builder) -> Value:
    return b.pool("MaxPool", b.conv(b.image(224), 64, 7, 2, "relu"), 3, 2)


def resnet(b: Builder, depths: list[int], bottleneck: bool) -> list[Value]:
    x = resnet_stem(b)
    for stage, depth in enumerate(depths):
        width = 64 << stage
        for block in range(depth):
            stride = 2 if stage > 0 and block == 0 else 1
            if bottleneck:
                y = b.conv(b.conv(x, width, 1, 1, "relu"), width, 3, stride, "relu")
                y = b.conv(y, 4 * width, gain=0.4)
            else:
                y = b.conv(b.conv(x, width, 3, stride, "relu"), width, 3, gain=0.4)
            if y.channels != x.channels:
                x = b.conv(x, y.channels, 1, stride)
            x = b.op("Relu", b.op("Add", y, x))
    return pool_and_classify(b, x)


def resnet18(b: Builder) -> list[Value]:
    return resnet(b, [2, 2, 2, 2], bottleneck=False)


def resnet50(b: Builder) -> list[Value]:
    return resnet(b, [3, 4, 6, 3], bottleneck=True)


def inverted_residuals(
    b: Builder, stages: list[tuple[int, int, int, int]], activation: Activation, excite: bool
) -> list[Value]:
    """Each stage is its channels, number of blocks, window size and first stride."""
    x = b.conv(b.image(224), 32, 3, 2, activation)
    for stage, (channels, depth, size, stride) in enumerate(stages):
        for block in range(depth):
            y = b.conv(x, 6 * x.channels, 1, 1, activation) if stage > 0 else x
            y = b.depthwise(y, size, 1 if block else stride, activation)
            if excite:
                squeezed = b.conv(b.op("GlobalAveragePool", y), x.channels // 4, 1, 1, activation)
                y = b.op("Mul", b.conv(squeezed, y.channels, 1, 1, "sigmoid"), y)
            # The gates halve the signal on average.
            y = b.conv(y, channels, gain=(1.9 if excite else 1) * (0.4 if block else 1))
            x = b.op("Add", x, y) if block else y
    return pool_and_classify(b, b.conv(x, 1280, 1, 1, activation))


def mobilenet_v2(b: Builder) -> list[Value]:
    stages = [(16, 1, 3, 1), (24, 2, 3, 2), (32, 3, 3, 2), (64, 4, 3, 2)]
    stages += [(96, 3, 3, 1), (160, 3, 3, 2), (320, 1, 3, 1)]
    return inverted_residuals(b, stages, "relu6", excite=False)


def efficientnet_b0(b: Builder) -> list[Value]:
    stages = [(16, 1, 3, 1), (24, 2, 3, 2), (40, 2, 5, 2), (80, 3, 3, 2)]
    stages += [(112, 3, 5, 1), (192, 4, 5, 2), (320, 1, 3, 1)]
    return inverted_residuals(b, stages, "silu", excite=True)


def densenet121(b: Builder) -> list[Value]:
    def normalized(x: Value) -> Value:
        return b.op("Relu", b.batch_norm(x))

    x = resnet_stem(b)
    for stage, depth in enumerate([6, 12, 24, 16]):
        if stage > 0:
            x = b.pool("AveragePool", b.conv(normalized(x), x.channels // 2, gain=1.4), 2, 2)
        features = [x]
        for _ in range(depth):
            y = b.conv(normalized(b.concat(*features)), 128, 1, 1, "relu")
            features.append(b.conv(y, 32, 3))
        x = b.concat(*features)
    return pool_and_classify(b, normalized(x))


def shufflenet_v2(b: Builder) -> list[Value]:
    x = b.pool("MaxPool", b.conv(b.image(224), 24, 3, 2, "relu"), 3, 2)
    for half, depth, side in [(58, 4, 28), (116, 8, 14), (232, 4, 7)]:
        for block in range(depth):
            if block:
                left, right = b.split(x, 2)
            else:
                left, right = b.conv(b.depthwise(x, 3, 2), half, 1, 1, "relu"), x
            right = b.depthwise(b.conv(right, half, 1, 1, "relu"), 3, 1 if block else 2)
            x = b.concat(left, b.conv(right, half, 1, 1, "relu"))
            x = b.transpose(b.reshape(x, 2, half, side, side), 0, 2, 1, 3, 4)
            x = b.reshape(x, 2 * half, side, side)
    x = b.conv(x, 1024, 1, 1, "relu")
    return [b.classify(b.op("ReduceMean", x, b.integers(2, 3), keepdims=0))]


def convnext_tiny(b: Builder) -> list[Value]:
    def normalized(x: Value) -> Value:
        return b.transpose(b.layer_norm(b.transpose(x, 0, 2, 3, 1)), 0, 3, 1, 2)

    x = normalized(b.conv(b.image(224), 96, 4, 4))
    for stage, depth in enumerate([3, 3, 9, 3]):
        if stage > 0:
            x = b.conv(normalized(x), 2 * x.channels, 2, 2)
        for _ in range(depth):
            y = b.feed_forward(b.layer_norm(b.transpose(b.depthwise(x, 7), 0, 2, 3, 1)))
            y = b.op("Mul", b.weights(x.channels, 1, 1, mean=0.5), b.transpose(y, 0, 3, 1, 2))
            x = b.op("Add", x, y)
    return [b.classify(b.op("Flatten", normalized(b.op("GlobalAveragePool", x)), axis=1))]
