"""What a comparison of few rounds says."""

from pyengine.compare.gate import Gate
from pyengine.compare.verdicts import Change, Comparison, Verdict
from pyengine.present import comparison


def unclear(change_pct, ci95_pct, alarm_pct, detectable_pct):
    figures = (change_pct, ci95_pct, alarm_pct, Gate.UNDECIDED, detectable_pct)
    return Comparison([], Change("total", Verdict.UNCLEAR, 1, 1, *figures), 5, [])


def test_bounds_that_mean_nothing_are_put_in_words():
    short = unclear(3, (-99, 4e9), (-100, 1e30), 1.8e13)
    assert "too little usable data" in comparison.gate(short).text
    assert comparison.table(short).totals[0].cells[-1] == "-99.0% to no limit"


def test_large_detectable_change_has_no_exponent():
    assert "about 1000% or more" in comparison.gate(unclear(3, (-9, 99), (-90, 900), 999.7)).text


def test_unclear_change_that_looks_clear_gets_the_interval_that_decided():
    doubted = unclear(-73, (-79, -60), (-95, 40), 300)
    assert comparison.table(doubted).totals[0].cells[-1] == "-95.0% to +40.0% at 99%+"
    assert "need an interval at 99%+" in comparison.notes(doubted)[-1]
    assert len(comparison.notes(unclear(2, (-9, 12), (-20, 25), 30))) == 1
