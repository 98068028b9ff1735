"""The `kernels` measurement: the time of each compute kernel in one run or frame."""
