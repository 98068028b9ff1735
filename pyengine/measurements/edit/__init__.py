"""The `edit` measurement."""
