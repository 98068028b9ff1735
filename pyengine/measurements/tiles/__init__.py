"""The `tiles` measurement: the time of each render pass, by part of the screen."""
