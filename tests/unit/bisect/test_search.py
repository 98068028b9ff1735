"""The search, on histories whose true costs are known."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpulens._bisect.repository import Commit
from gpulens._bisect.search import Search, Verdict
from gpulens._errors import Error
from pyengine.compare.gate import Gate


def line_of(count, name="c"):
    return [Commit(f"{name}{at}") for at in range(count)]


class Known:
    """A commit is slower if it costs over 5% more. One whose cost is None does not build."""

    def __init__(self, line, costs, doubtful=(), hopeless=()):
        self.costs, self.branches = dict(zip(line, costs, strict=True)), {}
        self.doubtful, self.hopeless = doubtful, hopeless
        self.asked, self.built, self.most_built = [], set(), 0

    def compare(self, a, b, *, longer):
        self.asked.append((a, b, longer))
        if None in (self.costs[a], self.costs[b]):
            raise Error("It does not build.")
        self.built |= {a, b}
        self.most_built = max(self.most_built, len(self.built))
        if b in self.hopeless or (b in self.doubtful and not longer):
            return Gate.UNDECIDED
        return Gate.FAIL if self.costs[b] > 1.05 * self.costs[a] else Gate.PASS

    def may_have_grown(self, base, a, b):
        assert all((base, each, False) in self.asked for each in (a, b))
        return self.costs[b] > self.costs[a]

    def keep_only(self, commits):
        self.built &= set(commits)

    def merged_branch(self, before, merge):
        return self.branches.get(merge, [])

    def tell(self, commit, verdict):
        pass


def searched(costs, *, every=False, **doubts):
    line = line_of(len(costs))
    search = Search(line, Known(line, costs, **doubts))
    search.run(every=every)
    return search


def blamed(search):
    return [[commit.hash for commit in step.suspects] for step in search.steps]


@st.composite
def histories(draw, most=60):
    count = draw(st.integers(2, most))
    culprit = draw(st.integers(1, count - 1))
    broken = draw(st.sets(st.integers(0, count - 1))) - {0, count - 1}
    costs = [None if at in broken else 1 + (at >= culprit) for at in range(count)]
    return costs, culprit


@given(histories(), st.booleans())
def test_suspects_are_the_culprit_and_only_the_broken_commits_around_it(history, every):
    costs, culprit = history
    before = max(at for at in range(culprit) if costs[at])
    after = min(at for at in range(culprit, len(costs)) if costs[at])
    search = searched(costs, every=every)
    assert blamed(search) == [[f"c{at}" for at in range(before + 1, after + 1)]]
    assert len(set(search.measurer.asked)) == len(search.measurer.asked)
    assert search.measurer.most_built <= 4


@given(st.integers(2, 3000), st.data())
def test_comparisons_grow_with_the_logarithm_of_the_commits(count, data):
    culprit = data.draw(st.integers(1, count - 1))
    search = searched([1] * culprit + [2] * (count - culprit))
    assert blamed(search) == [[f"c{culprit}"]]
    assert len(search.measurer.asked) <= 1 + math.ceil(math.log2(count - 1))


def test_long_broken_stretch_beside_the_culprit_is_not_walked_through():
    search = searched([1] * 300 + [None] * 400 + [1] * 200 + [2] * 100)
    assert blamed(search) == [["c900"]]
    assert len(search.measurer.asked) < 16


@given(histories(), st.sets(st.sampled_from(line_of(60))))
def test_only_commits_in_doubt_are_measured_for_longer(history, doubtful):
    search = searched(history[0], doubtful=doubtful)
    assert blamed(search) == blamed(searched(history[0]))
    longer = {b for _, b, is_longer in search.measurer.asked if is_longer}
    assert longer == {c for c in doubtful if search.verdicts.get(c) in ("good", "bad")} - {
        search.line[0]
    }


def test_commits_that_stay_unclear_are_suspects_and_are_not_all_measured():
    search = searched([1] * 50 + [2] * 50, hopeless=line_of(99)[1:])
    assert blamed(search) == [[f"c{at}" for at in range(1, 100)]]
    assert list(search.verdicts.values()).count(Verdict.UNCLEAR) == 4


@pytest.mark.parametrize("hopeless", [(), line_of(3)])
def test_nobody_is_blamed_unless_the_last_commit_is_clearly_slower(hopeless):
    search = searched([1, 2, 1], hopeless=hopeless)
    assert not search.steps and search.line[1] not in search.verdicts


@pytest.mark.parametrize("costs", [[None, 1, 2], [1, 2, None]])
def test_end_that_does_not_build_ends_the_search(costs):
    with pytest.raises(Error, match="does not build"):
        searched(costs)


@given(st.lists(st.sampled_from([1, 2, 4, 8]), min_size=2, max_size=30))
def test_all_finds_every_rise_even_after_a_gain(costs):
    rises = [[f"c{at}"] for at in range(1, len(costs)) if costs[at] > costs[at - 1]]
    search = searched(costs, every=True)
    assert blamed(search) == rises
    assert set(search.verdicts) == set(search.line)


@pytest.mark.parametrize("every", [False, True])
def test_creeping_cost_is_blamed_where_it_crosses_the_threshold(every):
    assert blamed(searched([1, 1.02, 1.04, 1.06, 1.08], every=every)) == [["c3"]]


@pytest.mark.parametrize(
    ("branch_costs", "culprit"),
    [([1, 1, 2, 2], "b2"), ([1, 1, 1, 1], "c2"), ([None, 1, 2, 2], "c2")],
    ids=["in the branch", "only once merged", "the fork does not build"],
)
def test_merge_is_searched_further_along_its_branch(branch_costs, culprit):
    line, branch = line_of(4), line_of(4, "b")
    known = Known([*line, *branch], [1, 1, 2, 2, *branch_costs])
    known.branches[line[2]] = branch
    search = Search(line, known)
    search.run()
    assert blamed(search) == [[culprit]]
