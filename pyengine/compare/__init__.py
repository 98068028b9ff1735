"""Whether one run is slower than another: rounds, verdicts and the gate."""
