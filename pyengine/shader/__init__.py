"""WGSL as statements, and the edits that show what each one costs. Standard library only."""
