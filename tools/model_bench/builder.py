"""Builds ONNX graphs with seeded random weights, in the ops that PyTorch's exporter writes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Activation = Literal["relu", "relu6", "silu", "sigmoid"] | None

OPSET = 20
# What makes up for the variance that an activation loses. Signals that died away or blew up would
# time denormals or infinities, and would hide wrong answers.
GAINS: dict[Activation, float] = {"relu": 2**0.5, "relu6": 2**0.5, "silu": 1.55}


@dataclass(frozen=True)
class Value:
    name: str
    channels: int = 0


class Builder:
    """One graph, with example inputs. Batch norms that follow convolutions count as folded in."""

    def __init__(self, batch: int) -> None:
        self.batch = batch
        self.random = np.random.default_rng(0)
        self.inputs: dict[str, Array] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self, name: str, outputs: Sequence[Value]) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for key, x in self.inputs.items()
        ]
        results = [
            helper.make_tensor_value_info(y.name, onnx.TensorProto.FLOAT, None) for y in outputs
        ]
        graph = helper.make_graph(self._nodes, name, inputs, results, self._constants)
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=9
        )

    def input(self, name: str, example: Array) -> Value:
        self.inputs[name] = example
        return Value(name, example.shape[1])

    def image(self, side: int) -> Value:
        shape = (self.batch, 3, side, side)
        return self.input("image", self.random.standard_normal(shape, np.float32))

    def constant(self, array: Array, channels: int = 0) -> Value:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return Value(name, channels)

    def scalar(self, number: float) -> Value:
        return self.constant(np.array(number, np.float32))

    def integers(self, *numbers: int) -> Value:
        return self.constant(np.array(numbers, np.int64))

    def weights(self, *shape: int, deviation: float = 0.1, mean: float = 0) -> Value:
        values = mean + deviation * self.random.standard_normal(shape, np.float32)
        return self.constant(values, shape[-1])

    def op(self, op: str, *inputs: Value, channels: int = 0, **attributes: Any) -> Value:
        """The result has the first input's channels unless told otherwise."""
        name = f"{op}_{len(self._nodes)}"
        self._nodes.append(
            helper.make_node(op, [x.name for x in inputs], [name], name, **attributes)
        )
        return Value(name, channels or inputs[0].channels)

    def split(self, x: Value, parts: int, axis: int = 1) -> list[Value]:
        name = f"Split_{len(self._nodes)}"
        outputs = [f"{name}_{k}" for k in range(parts)]
        self._nodes.append(
            helper.make_node("Split", [x.name], outputs, name, axis=axis, num_outputs=parts)
        )
        return [Value(output, x.channels // parts) for output in outputs]

    def concat(self, *parts: Value) -> Value:
        return self.op("Concat", *parts, axis=1, channels=sum(x.channels for x in parts))

    def reshape(self, x: Value, *shape: int, channels: int = 0) -> Value:
        """The shape leaves out the batch axis."""
        return self.op("Reshape", x, self.integers(self.batch, *shape), channels=channels)

    def transpose(self, x: Value, *order: int) -> Value:
        return self.op("Transpose", x, perm=order)

    def activate(self, x: Value, activation: Activation) -> Value:
        match activation:
            case "relu":
                return self.op("Relu", x)
            case "relu6":
                return self.op("Clip", x, self.scalar(0), self.scalar(6))
            case "silu":
                return self.op("Mul", x, self.op("Sigmoid", x))
            case "sigmoid":
                return self.op("Sigmoid", x)
            case None:
                return x

    def conv(
        self,
        x: Value,
        channels: int,
        size: int = 1,
        stride: int = 1,
        activation: Activation = None,
        *,
        groups: int = 1,
        gain: float = 1,
    ) -> Value:
        """Odd windows are padded. A gain below one keeps a sum of residual branches in bounds."""
        shape = (channels, x.channels // groups, size, size)
        deviation = gain * GAINS.get(activation, 1) / math.sqrt(math.prod(shape[1:]))
        y = self.op(
            "Conv",
            x,
            self.weights(*shape, deviation=deviation),
            self.weights(channels),
            channels=channels,
            dilations=[1, 1],
            group=groups,
            kernel_shape=[size, size],
            pads=[size // 2 if size % 2 else 0] * 4,
            strides=[stride, stride],
        )
        return self.activate(y, activation)

    def depthwise(
        self, x: Value, size: int, stride: int = 1, activation: Activation = None
    ) -> Value:
        return self.conv(x, x.channels, size, stride, activation, groups=x.channels)

    def pool(self, op: str, x: Value, size: int, stride: int) -> Value:
        pads = [(size - 1) // 2] * 4
        return self.op(op, x, kernel_shape=[size, size], pads=pads, strides=[stride, stride])

    def batch_norm(self, x: Value) -> Value:
        scale, bias, mean, variance = (self.weights(x.channels, mean=m) for m in (1, 0, 0, 1))
        return self.op("BatchNormalization", x, scale, bias, mean, variance, epsilon=1e-5)

    def layer_norm(self, x: Value, epsilon: float = 1e-6) -> Value:
        scale, bias = (self.weights(x.channels, mean=m) for m in (1, 0))
        return self.op("LayerNormalization", x, scale, bias, axis=-1, epsilon=epsilon)

    def linear(self, x: Value, channels: int) -> Value:
        """A dense layer on the last of three or more axes."""
        matrix = self.weights(x.channels, channels, deviation=x.channels**-0.5)
        product = self.op("MatMul", x, matrix, channels=channels)
        return self.op("Add", self.weights(channels), product)

    def feed_forward(self, x: Value) -> Value:
        return self.linear(self.op("Gelu", self.linear(x, 4 * x.channels)), x.channels)

    def classify(self, x: Value, classes: int = 1000) -> Value:
        matrix = self.weights(classes, x.channels, deviation=x.channels**-0.5)
        return self.op("Gemm", x, matrix, self.weights(classes), channels=classes, transB=1)
