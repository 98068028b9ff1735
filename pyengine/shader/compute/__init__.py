"""Rewrites of compute shaders."""
