"""One command a file: `NAME.py` defines the function `NAME`, whose docstring is its help.

Every file is imported at start-up, so each imports Playwright and NumPy inside its function.
"""
