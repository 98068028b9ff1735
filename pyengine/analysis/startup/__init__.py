"""How a page starts: its pipelines, and the path that decided when its first frame came."""
