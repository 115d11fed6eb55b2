import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.window import CASES, following, simulate
from inkloop.core.errors import BadInput
from inkloop.core.window import Pinned, demand, pace

seconds = st.floats(0.001, 3600)
pins = st.builds(
    Pinned, st.none() | seconds, st.none() | seconds, st.none() | st.integers(1, 100), st.none() | st.integers(1, 256)
)


@pytest.mark.parametrize(
    ("pinned", "expected"),
    [
        (Pinned(), (5, 4, "")),
        (Pinned(30, 9), (5, 4, "")),
        (Pinned(40, 9), (6, 5, "")),
        (Pinned(2.1, 0.3), (8, 7, "")),
        (Pinned(40, 9, window=3), (3, 3, "window")),
        (Pinned(40, 9, max_concurrency=2), (6, 2, "maximum")),
    ],
)
def test_pinned_figures_are_used_as_given(pinned, expected):
    planned = pace(pinned, [], [])
    assert (planned.window, planned.concurrency, planned.capped_by) == expected


def test_measured_figures_get_two_spare_places():
    planned = pace(Pinned(), [30] * 60, [9] * 60)
    assert (planned.window, planned.concurrency) == (7, 4)


@given(pins, st.lists(seconds, max_size=60), st.lists(seconds, max_size=60), st.integers(0, 9), st.integers(0, 999))
def test_nothing_passes_its_cap(pinned, reads, verifies, verifiers, tasks):
    planned = pace(pinned, reads, verifies)
    assert 1 <= planned.concurrency <= min(planned.window, planned.max_concurrency)
    assert planned.window <= 100
    slots = demand(planned, verifiers=verifiers, tasks=tasks, read_all=False)
    assert slots <= demand(planned, verifiers=verifiers, tasks=tasks, read_all=True) <= planned.max_concurrency
    assert (slots == 0) == (verifiers == tasks == 0)


@pytest.mark.parametrize("fields", [{"read_seconds": 0}, {"verify_seconds": math.nan}, {"window": 101}])
def test_a_senseless_pin_is_refused(fields):
    with pytest.raises(BadInput):
        Pinned(**fields)


@pytest.mark.parametrize(("read", "verify"), CASES)
def test_a_simulated_verifier_hardly_waits(read, verify):
    runs = [simulate(following, read, verify, seed) for seed in range(20)]
    assert statistics.mean(run.wait for run in runs) <= 0.3
    windows = [window for run in runs for window in run.windows]
    assert statistics.quantiles(windows, n=100)[-1] <= 2 * math.ceil(read / verify) + 3
