"""Transformer encoders of images and of text."""

import numpy as np
import onnx

from .builder import Builder, Value

WIDTH = 384


def attend(b: Builder, q: Value, k: Value, v: Value, heads: int, mask: Value | None) -> Value:
    """Takes [batch, head, token, feature]. As exported, q and k each get the root of the scale."""
    root = b.scalar((WIDTH // heads) ** -0.25)
    scores = b.op("MatMul", b.op("Mul", q, root), b.op("Mul", b.transpose(k, 0, 1, 3, 2), root))
    if mask:
        scores = b.op("Add", scores, mask)
    mixed = b.op("MatMul", b.op("Softmax", scores, axis=-1), v)
    return b.linear(b.reshape(b.transpose(mixed, 0, 2, 1, 3), -1, WIDTH, channels=WIDTH), WIDTH)


def vit_small(b: Builder) -> list[Value]:
    """Twelve layers on the 16x16 patches of a 224x224 image."""
    heads, tokens = 6, 197
    patches = b.transpose(b.reshape(b.conv(b.image(224), WIDTH, 16, 16), WIDTH, -1), 0, 2, 1)
    x = b.op("Concat", b.weights(b.batch, 1, WIDTH), patches, axis=1)
    x = b.op("Add", x, b.weights(1, tokens, WIDTH))
    for _ in range(12):
        packed = b.reshape(b.linear(b.layer_norm(x), 3 * WIDTH), tokens, 3, heads, WIDTH // heads)
        parts = b.split(b.transpose(packed, 2, 0, 3, 1, 4), 3, axis=0)
        q, k, v = (b.op("Squeeze", part, b.integers(0)) for part in parts)
        x = b.op("Add", x, attend(b, q, k, v, heads, None))
        x = b.op("Add", x, b.feed_forward(b.layer_norm(x)))
    first = b.constant(np.array(0, np.int64))
    return [b.classify(b.op("Gather", b.layer_norm(x), first, axis=1))]


def minilm(b: Builder) -> list[Value]:
    """The six BERT layers of MiniLM-L6 on 128 tokens, of which the last eight are padding."""
    heads, tokens, vocabulary, epsilon = 12, 128, 30522, 1e-12
    shape = (b.batch, tokens)
    ids = b.input("input_ids", b.random.integers(0, vocabulary, shape))
    segments = b.input("token_type_ids", np.zeros(shape, np.int64))
    kept = b.input("attention_mask", np.ones(shape, np.int64) * (np.arange(tokens) < tokens - 8))

    kept = b.op("Cast", b.op("Unsqueeze", kept, b.integers(1, 2)), to=onnx.TensorProto.FLOAT)
    mask = b.op("Mul", b.op("Sub", b.scalar(1), kept), b.scalar(float(np.finfo(np.float32).min)))
    words = b.op("Gather", b.weights(vocabulary, WIDTH), ids)
    x = b.op("Add", words, b.op("Gather", b.weights(2, WIDTH), segments))
    x = b.layer_norm(b.op("Add", x, b.weights(1, tokens, WIDTH)), epsilon)
    for _ in range(6):
        q, k, v = (
            b.transpose(b.reshape(b.linear(x, WIDTH), tokens, heads, WIDTH // heads), 0, 2, 1, 3)
            for _ in range(3)
        )
        x = b.layer_norm(b.op("Add", attend(b, q, k, v, heads, mask), x), epsilon)
        x = b.layer_norm(b.op("Add", b.feed_forward(x), x), epsilon)
    return [x]
