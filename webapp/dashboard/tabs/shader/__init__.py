"""The Shader tab: a listing shaded by cost, and an editor to try a change in."""
