"""Timestamp queries and their readback. The engine imports this on the first enable, not before."""
