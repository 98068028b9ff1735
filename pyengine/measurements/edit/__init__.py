"""The `try` measurement: what an edit of a shader changes, in time and in output."""
