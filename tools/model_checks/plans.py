"""The ops that a network's plan must come to, whichever framework wrote its file.

With nothing else allowed, every batch norm, bias, padding, residual and activation is inside one.
"""

MOBILENET_V2 = {"convolution": 52, "reduce_mean": 1, "dense": 1}
RESNET18 = {"convolution": 20, "maxpool2d": 1, "reduce_mean": 1, "dense": 1}
RESNET50 = {"convolution": 53, "maxpool2d": 1, "reduce_mean": 1, "dense": 1}
