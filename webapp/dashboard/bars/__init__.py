"""The views that stay in sight whichever tab is open."""
