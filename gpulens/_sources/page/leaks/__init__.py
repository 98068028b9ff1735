"""Watches what a running page keeps through forced garbage collections."""
