"""Edits that remove or repeat a statement, to show what that statement costs."""
