"""The `lines` measurement: the time of each statement of one shader."""
