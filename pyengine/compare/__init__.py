"""Whether one target or capture is slower than another: rounds, verdicts and the gate."""
