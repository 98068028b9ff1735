"""The `draws` measurement: the time of each draw and dispatch in a frame."""
