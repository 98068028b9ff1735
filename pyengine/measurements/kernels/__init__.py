"""The `kernels` measurement."""
