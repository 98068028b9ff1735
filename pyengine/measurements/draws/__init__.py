"""The `draws` measurement."""
