"""Times whole networks in ndops beside ONNX Runtime and OpenVINO. Run it as ./dev bench models."""
