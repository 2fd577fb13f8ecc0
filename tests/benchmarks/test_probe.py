import pytest

pytest.importorskip("resource", reason="the benchmarks need Linux or macOS")
