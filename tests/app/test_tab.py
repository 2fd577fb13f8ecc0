"""A tab's page, without a server or a browser."""

import numba
import pytest
from bokeh.document import Document
from panel.io.state import set_curdoc

from balance.app.panels.tab import Tab
from balance.app.starts import starts_in
from balance.calling.supervisor import _CURRENT
from balance.core import compile_progress
from balance.core.errors import InputError
from balance.core.numba_backend import announcing_compiles


@pytest.fixture
def opened(tmp_path, request):
    def new_tab():
        with set_curdoc(Document()):
            request.addfinalizer((tab := Tab("colony", tmp_path)).close)
        return tab

    return new_tab


def in_module(name):
    def function():
        return 1

    function.__module__ = name
    return function


def test_a_compile_shows_its_progress_while_it_lasts(opened, monkeypatch):
    rules = {in_module("toy.engine.rules"): is_done for is_done in (True, False, False)}
    monkeypatch.setattr(compile_progress, "RULES", rules | {in_module("toys.engine.rules"): True})
    tab = opened()

    def shown():
        tab._show_compile()
        return tab._compiling.object

    with announcing_compiles(in_module("toy.engine.kernel")):
        assert shown() == ""  # as when the engine is in the cache
        numba.njit(lambda: 1)()
        assert "Compiling the toy engine" in shown()
        assert "1 of 3 rules" in shown()
    assert shown() == ""


def test_the_old_answer_is_greyed_before_a_new_start_is_named(opened, monkeypatch):
    tab, seen = opened(), []
    monkeypatch.setattr(tab._answering, "start", seen.append)
    tab._answered("", "The old answer", "")
    tab._title.param.watch(lambda _: seen.append(tab._figures.css_classes), "object")
    tab._begin(starts_in("colony/village")[0])
    assert seen[0] == ["stale"]
    assert len(seen) == 2  # and the new start is asked about once


def test_closing_a_tab_ends_its_own_processes_and_removes_its_own_folder(opened, tmp_path):
    closed, kept = opened(), opened()
    closed.close()
    assert list(tmp_path.iterdir()) == [kept._folder]
    pool = kept._context[_CURRENT].pool
    assert pool._all == []
    kept.close()
    with pytest.raises(InputError, match="has been stopped"), pool.lent("any", object):
        pass
