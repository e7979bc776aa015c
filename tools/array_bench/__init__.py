"""Times everyday array ops in ndops beside NumPy and PyTorch. Run it as ./dev bench arrays."""
