"""Each result as rows, words and units, once. `model.py` has the shapes that renderers lay out."""
