"""The Tiles tab: the Tile Timeline and the Tile Browser, over one selection."""
