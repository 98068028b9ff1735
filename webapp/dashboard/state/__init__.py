"""What the dashboard knows, and what it is looking at."""
