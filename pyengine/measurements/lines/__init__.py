"""The `lines` measurement."""
