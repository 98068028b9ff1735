"""The `tune` measurement: a kernel's fastest workgroup size and constants, and what limits it."""
