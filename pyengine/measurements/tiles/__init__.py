"""The `tiles` measurement."""
