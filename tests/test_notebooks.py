import shutil
import threading
import time
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import run_kernel
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


@pytest.fixture(autouse=True)
def inline_figures(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_with_progress_bars_and_every_figure(path, tmp_path):
    notebook, messages = nbformat.read(path, 4), []

    class Client(NotebookClient):
        def process_message(self, message, cell, index):
            messages.append(str(message["content"]))
            return super().process_message(message, cell, index)

    shutil.copytree(path.parents[1] / "examples", tmp_path / "examples")
    (folder := tmp_path / "notebooks").mkdir()
    Client(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    assert any("Simulating" in message for message in messages)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert "from balance" not in cell.source, "only the public interface"
            if "plot" in cell.source and "import" not in cell.source:
                assert any("image/png" in output.get("data", {}) for output in cell.outputs), cell.source


def test_interrupting_a_cell_stops_the_work(tmp_path):
    def parts():
        return len(list(tmp_path.glob("runs.parquet/*.parquet")))

    with run_kernel() as kernel:

        def interrupt_once_running():
            deadline = time.monotonic() + 180
            while not parts() and time.monotonic() < deadline:
                time.sleep(0.02)
            kernel.parent.interrupt_kernel()

        threading.Thread(target=interrupt_once_running, daemon=True).start()
        job = (
            f"import balance; balance.simulate('colony', runs=200_000, batch_size=100, out={str(tmp_path)!r})"
        )
        reply = kernel.execute_interactive(job, timeout=300, output_hook=lambda message: None)
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert 0 < parts() < 200
        # The folder's lock is free again, and the kernel goes on.
        again = kernel.execute_interactive(
            job.replace("200_000", "100"), timeout=300, output_hook=lambda message: None
        )
        assert again["content"]["status"] == "ok"
