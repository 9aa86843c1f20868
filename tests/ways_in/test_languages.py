"""The example that calls the C API from C++."""

from ways import assert_counts, documented


def test_it_counts(prefix):
    assert_counts(documented("C++"))
