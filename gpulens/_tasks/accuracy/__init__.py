"""`gpulens doctor --accuracy`: runs each measurement on work whose costs are known."""
