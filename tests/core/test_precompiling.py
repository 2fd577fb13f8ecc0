"""A first command compiles in a second process. These tests give that process a quick job in place of a compile."""

import psutil
import pytest

from balance.core import compile_cache
from balance.core.compile import BEFORE_FIRST_CALL
from balance.game import precompiling
from balance.loading.scenarios import load


@pytest.fixture
def first_time(monkeypatch):
    monkeypatch.setattr(compile_cache, "is_empty", lambda file: True)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    yield lambda job: monkeypatch.setattr(precompiling, "_PLAY_ONCE", job)
    BEFORE_FIRST_CALL.clear()


def test_the_game_of_the_source_is_compiled_once_and_the_first_kernel_waits_for_it(first_time, tmp_path):
    log = tmp_path / "log"
    first_time(f"{precompiling._PLAY_ONCE}\nprint(name, file=open({str(log)!r}, 'a'))")
    with precompiling.precompiling():
        load("colony/town"), load("colony/village")
        (wait,) = BEFORE_FIRST_CALL
        wait()
        assert log.read_text() == "colony\n"


def test_bad_input_does_not_wait_for_the_compile_or_leave_it_running(first_time, cli):
    first_time("import time; time.sleep(600)")
    before = psutil.Process().children()
    assert "unknown key" in cli("run colony --set nihgts=5", 2).stderr
    assert len(BEFORE_FIRST_CALL) == 1
    assert psutil.Process().children() == before


def test_a_command_that_does_not_simulate_compiles_nothing(first_time, cli):
    cli("forecast colony")
    assert BEFORE_FIRST_CALL == []


def test_a_cache_is_empty_until_it_holds_a_sound_file(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (source := tmp_path / "model.py").write_text("")
    (cached := compile_cache.checked_folder(source) / "model/play.nbi").parent.mkdir()
    cached.write_text("code")
    compile_cache.record_checksums(cached.parents[1])
    assert not compile_cache.is_empty(source)
    cached.write_text("cod")
    assert compile_cache.is_empty(source)
