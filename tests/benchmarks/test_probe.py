from benchmarks.probe import covered


def test_kernels_that_run_at_once_are_counted_once():
    assert covered([(5, 6), (0, 3), (1, 2), (2, 4)]) == 5
