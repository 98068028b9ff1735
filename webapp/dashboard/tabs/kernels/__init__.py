"""The Kernels tab: the time of each operator in one run or frame."""
