"""Lets several live targets take turns on one GPU, so that their times can be compared."""
