"""What a source measured, and how it is stored. Imports no other part of GPU Lens."""
