"""The Compare tab: what is in view, against a pinned or opened baseline."""
