"""What can be measured: a scene, or a web page."""
