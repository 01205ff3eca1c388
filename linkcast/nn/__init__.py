"""Layers, fused kernels, the training loop and the choice of device."""
