"""The one list of problems that `why` leads with: their type, their sources, ranking and words."""
