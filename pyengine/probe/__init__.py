"""Makes reports out of what the probe sends, be it live or from a file that a page saved."""
