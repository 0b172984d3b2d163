"""Learned policies as ONNX graphs."""
