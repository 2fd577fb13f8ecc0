"""The live page in Chromium: served by the command, and shown by a notebook."""

import http.client
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

import balance
from balance.core.privacy import UPLOADS
from tests.games.colony.readers.saves import colony, world, write

SETTINGS = b"# Ours\r\n[combat]\r\n\tmaxBarbarianSize = 60 # keep this\r\n"
MARKUP = "<img src=x onerror=alert(1)>$$x$$"
GAME = f"""
from typing import Literal

def play(rng, chance=0.5, side: Literal["heads", {MARKUP!r}] = "heads", stakes={{{MARKUP!r}: 3}}):
    if chance == 1:
        raise ValueError({MARKUP!r})
    return {{"won": bool(rng.random() < chance), "side": side}}
"""
WAIT = 40_000
expect.set_options(timeout=WAIT)


@contextmanager
def opened(browser, url, width=1280, html=""):
    """Open a tab, and require that it asks for nothing but the page's own files, and logs no error."""
    context, faults = browser.new_context(viewport={"width": width, "height": 800}), []
    tab = context.new_page()
    tab.set_default_timeout(WAIT)
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on(
        "request",
        lambda request: request.url.startswith((url, "data:", "blob:")) or faults.append(request.url),
    )
    try:
        tab.set_content(html) if html else tab.goto(url)
        yield tab
        assert faults == []
    finally:
        context.close()


def enter(tab, label, text):
    tab.get_by_label(label, exact=True).fill(text)
    tab.get_by_label(label, exact=True).press("Enter")


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=f"Download {name}").click()
    return Path(download.value.path()).read_bytes()


def status_of(url, path="/", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request("GET", path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_the_command_from_an_upload_to_a_download_and_ctrl_c(browser, tmp_path):
    balance.simulate("colony", runs=1)  # so that no wait includes the compile
    (tmp_path / "game.py").write_text(GAME)
    (temporary := tmp_path / "temporary").mkdir()
    write(
        world(tmp_path / "world", colony(1), colony(2, difficulty=14))
        / "serverconfig/minecolonies-server.toml",
        SETTINGS,
    )
    archive = shutil.make_archive(str(tmp_path / "backup"), "zip", tmp_path, "world")
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    start += "import balance.__main__ as m; m.main()"
    command = [sys.executable, "-c", start, "explore", "game.py", "--no-browser"]
    env = os.environ | {"TMPDIR": str(temporary), "PYTHONPATH": str(Path(balance.__file__).parents[1])}
    with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http\S+", server.stdout.readline())[0]
            listening = [
                one.laddr for one in psutil.Process(server.pid).net_connections() if one.status == "LISTEN"
            ]
            assert listening == [("127.0.0.1", port := urlsplit(url).port)]
            for path in ("/", "/ws", "/static/js/bokeh.min.js"):
                assert status_of(url, path, Host=f"other.example:{port}") == 403
                assert status_of(url, path, Origin="http://other.example") == 403
                assert status_of(url, path, Origin=f"http://127.0.0.1:{port + 1}") == 403
            assert status_of(url, "/static/js/bokeh.min.js", Host=f"localhost:{port}") == 200

            with opened(browser, url) as tab, opened(browser, url, width=390) as phone:
                enter(phone, "Chance", "0.9")
                expect(phone.locator(".tile").first).to_contain_text("higher")

                tab.locator("input[type=file]").set_input_files(tmp_path / "game.py")
                expect(tab.locator(".error")).to_contain_text(re.compile(r"^game\.py is Python code"))
                tab.locator("input[type=file]").set_input_files(archive)
                expect(tab.get_by_role("radio")).to_have_count(2)
                tab.get_by_role("radio", name=re.compile("Colony 2.*chance of a heavy loss")).check()
                expect(tab.locator("pre.command")).to_contain_text("run backup.zip --set colony_id=2")
                enter(tab, "Raider cap", "2")
                expect(tab.locator(".control .error")).to_contain_text("from 6 to 400")
                expect(tab.locator(".stale .tiles")).to_have_count(1)
                expect(tab.get_by_role("button", name="Download report.html")).to_be_disabled()

                tab.get_by_label("Find another setting").fill("horizon")
                enter(tab, "Nights", "30")
                enter(tab, "Raider cap", "45")
                expect(tab.locator("pre.command")).to_contain_text(
                    "compare backup.zip --set colony_id=2 --change nights=30 --change server.max_raiders=45"
                )
                expect(tab.locator(".stale")).to_have_count(0)
                expect(tab.locator(".charts img")).to_have_count(4)
                assert downloaded(tab, "minecolonies-server.toml") == SETTINGS.replace(b"60", b"45")
                report = downloaded(tab, "report.html").decode()
                assert "Raider cap" in report or "max_raiders" in report
                assert UPLOADS not in report

                expect(phone.locator("pre.command")).to_have_text(
                    "balance compare game.py --change chance=0.9 --runs 10000"
                )
                assert phone.evaluate("document.documentElement.scrollWidth") == 390
                workers = psutil.Process(server.pid).children(recursive=True)
                assert workers
                assert list(temporary.rglob("backup.zip"))
                server.send_signal(signal.SIGINT)
                assert server.wait(60) == 130
                assert psutil.wait_procs(workers, timeout=10)[1] == []
                assert list(temporary.iterdir()) == []
                expect(tab.get_by_text("nothing on it is current")).to_be_visible()
                tab.goto("about:blank"), phone.goto("about:blank")  # before they try to reconnect
        finally:
            server.kill()


def test_a_notebook_shows_the_live_page_and_users_text_stays_text(browser, tmp_path):
    cells = [GAME, "import balance\npage = balance.explore(play)\npage", "page.stop()"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(one) for one in cells])
    client = NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}})
    with client.setup_kernel():
        for place in (0, 1):
            client.execute_cell(notebook.cells[place], place)
        (output,) = notebook.cells[1].outputs
        url = re.search(r"http[^>]+", output["data"]["text/plain"])[0]
        with opened(browser, url, html=output["data"]["text/html"]) as tab:
            page = tab.frame_locator("iframe")
            expect(page.get_by_label(f"Stakes: {MARKUP}")).to_have_value("3")
            page.get_by_label("Side", exact=True).select_option(label=MARKUP)
            expect(page.locator(".tiles")).to_contain_text(MARKUP)
            page.get_by_role("slider").first.press("End")
            expect(page.locator(".error")).to_contain_text(MARKUP)
            expect(page.locator(".stale .tiles")).to_have_count(1)
            page.get_by_role("button", name="Put everything back").click()
            page.get_by_role("button", name="Sweep it").click()
            expect(page.locator(".outcome img, .error")).to_be_visible()
        client.execute_cell(notebook.cells[2], 2)
        with pytest.raises(ConnectionError):
            status_of(url)


def test_a_busy_port_a_bad_source_and_a_missing_extra_are_explained(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in cli(f"explore --port {port} --no-browser", 2).output
    assert "no such file or preset" in cli("explore nowhere", 2).output
    monkeypatch.setitem(sys.modules, "panel", None)
    assert 'pip install ".[explore]"' in cli("explore", 2).output
