"""The `why` job: experiments on the costly parts of a frozen frame, and what each one saves."""
