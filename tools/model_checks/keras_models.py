"""Keras networks with random weights, frozen by TensorFlow, with its outputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import plans
import tensorflow as tf
from check import Arrays, Check, main, rounding_tolerance
from photos import photos
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def add_frozen(network: Any, check: Check, runs: Arrays) -> None:
    function = tf.function(lambda x: network(x, training=False)).get_concrete_function(
        tf.TensorSpec(network.input_shape, tf.float32, name="x")
    )
    frozen = convert_variables_to_constants_v2(function)
    check.model.write_bytes(frozen.graph.as_graph_def().SerializeToString())
    for title, x in runs.items():
        check.add_run(title, {"x": x}, {frozen.outputs[0].name: function(tf.constant(x)).numpy()})


def classifier(folder: Path, application: Any, plan: Mapping[str, int]) -> None:
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    network = application(weights=None, classifier_activation=None)
    for layer in network.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.gamma.assign(random.uniform(0.2, 0.6, layer.gamma.shape))
            layer.beta.assign(random.uniform(0, 1, layer.beta.shape))
            layer.momentum = 0.0
        elif getattr(layer, "use_bias", False):
            layer.bias.assign(random.normal(0, 0.1, layer.bias.shape))
    # Gives each batch norm the statistics of its input, without which the signal fades away.
    network(photos(3), training=True)
    check = Check(folder, "model.pb", rounding_tolerance(depth=53, terms=4608))
    add_frozen(network, check, {f"batch {count}": photos(count) for count in (1, 3)})
    check.expect_plan(plan, exhaustive=True)
    check.finish()


def sequences(random: np.random.Generator, sizes: list[tuple[int, int]], features: int) -> Arrays:
    return {
        f"batch {batch}, {steps} steps": random.standard_normal(
            (batch, steps, features), np.float32
        )
        for batch, steps in sizes
    }


def lstm(folder: Path) -> None:
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    features = 12
    network = keras.Sequential(
        [
            keras.Input((None, features)),
            keras.layers.Bidirectional(keras.layers.LSTM(32, return_sequences=True)),
            keras.layers.LSTM(24),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(5),
        ]
    )
    for weights in network.weights:
        weights.assign_add(random.normal(0, 0.1, weights.shape))
    sizes = [(1, 1), (3, 7), (8, 40)]
    # Each of two layers takes up to 40 steps.
    check = Check(folder, "model.pb", rounding_tolerance(depth=2 * 40 + 2, terms=64 + 24))
    add_frozen(network, check, sequences(random, sizes, features))
    check.finish()


def transformer(folder: Path) -> None:
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    tokens = keras.Input((None, 32))
    x = keras.layers.MultiHeadAttention(num_heads=4, key_dim=8)(tokens, tokens)
    x = keras.layers.LayerNormalization()(x + tokens)
    y = keras.layers.Dense(64, activation="gelu")(x)
    y = keras.layers.Dense(32, activation=lambda z: keras.ops.gelu(z, approximate=True))(y)
    network = keras.Model(tokens, keras.layers.LayerNormalization()(x + y))
    for weights in network.weights:
        weights.assign_add(random.normal(0, 0.1, weights.shape))
    check = Check(folder, "model.pb", rounding_tolerance(depth=8, terms=64))
    add_frozen(network, check, sequences(random, [(1, 5), (3, 19)], 32))
    check.expect_plan({"layer_norm": 2, "dense": 2, "gelu": 0})
    check.finish()


if __name__ == "__main__":
    main(
        {
            "keras-mobilenet-v2": lambda folder: classifier(
                folder, keras.applications.MobileNetV2, plans.MOBILENET_V2
            ),
            "keras-resnet50": lambda folder: classifier(
                folder, keras.applications.ResNet50, plans.RESNET50
            ),
            "keras-lstm": lstm,
            "keras-transformer": transformer,
        }
    )
