"""Seeded damage for the readers' property tests."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def damaged(original: bytes, pieces=None):
    """`original` with a few stretches overwritten, cut out or put in."""
    edit = st.tuples(
        st.integers(0, len(original)), st.integers(0, 4), st.binary(max_size=4) if pieces is None else pieces
    )

    def apply(edits):
        data = original
        for start, length, piece in edits:
            data = data[:start] + piece + data[start + length :]
        return data

    return st.lists(edit, min_size=1, max_size=3).map(apply)
