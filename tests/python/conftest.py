import textwrap

import pytest

import gemmlab


@pytest.fixture(scope="session")
def bench():
    with gemmlab.Bench(device="cpu", repetitions=3) as shared:
        yield shared


@pytest.fixture
def judge(bench):
    """Gives the one result of a kernel in Python."""
    def run(source, **keys):
        sizes = {} if keys.keys() & {"n", "shapes", "inputs_from"} else {"shapes": (24, 40, 56)}
        [result] = bench.run(source=textwrap.dedent(source), language="python", **sizes, **keys)
        return result

    return run
