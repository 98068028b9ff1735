"""Medians and their ratios, with 95% bootstrap intervals over the rounds of a run."""

import numpy as np


def estimate(values):
    """The median and its interval."""
    resampled = np.random.default_rng(0).choice(values, (2000, len(values)))
    return np.median(values), *np.percentile(np.median(resampled, axis=1), [2.5, 97.5])


def ratio_of_medians(above, below):
    """With its interval. The two are resampled together, round by round."""
    rounds = np.random.default_rng(0).integers(len(above), size=(2000, len(above)))
    divisors = np.median(below[rounds], axis=1)
    # Where noise hides the divisor, the ratio has no upper limit.
    ratios = np.where(divisors > 0, np.median(above[rounds], axis=1) / divisors, np.inf)
    return np.median(above) / np.median(below), *np.percentile(
        ratios, [2.5, 97.5], method="nearest"
    )


def show(title, figure, digits=2):
    """Prints a figure with its interval, and returns the figure."""
    value, low, high = figure
    print(f"  {title}: {value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})")
    return value
