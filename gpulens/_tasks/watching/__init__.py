"""Watches a live page with the collectors running."""
