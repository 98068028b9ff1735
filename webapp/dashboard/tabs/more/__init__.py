"""The More tab: runs and shows any registered measurement that has no tab of its own."""
