import pytest


@pytest.fixture
def lens(visit):
    """A module's shared `visit`, in which each test answers for its own console complaints."""
    yield visit
    complaints, visit.complaints[:] = visit.complaints[:], []
    assert complaints == []
