"""Inline display, names and cell locations, in a real kernel."""

import nbformat
import pytest

nbclient = pytest.importorskip("nbclient")
pytest.importorskip("ipykernel")

CELLS = [
    "import minigrad as mg\nw = mg.ones(3, 1, requires_grad=True)",
    "with mg.history() as h:\n    loss = mg.gather(w, [0]).sum()\n    loss.backward()\nloss",
    "mg.explain(w)",
    "mg.draw(loss)",
    "mg.replay(loss)",
    "h",
    "h.plot()",
    "mg.draw_rows(w)",
]


def test_everything_shows_inline():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    nbclient.NotebookClient(notebook, timeout=120).execute()
    assert [len(cell.outputs) for cell in notebook.cells[2:]] == [1] * 6
    why, graph, steps, table, plot, rows = [cell.outputs[0].data for cell in notebook.cells[2:]]
    assert "backward at Cell In[2], line 3" in why["text/plain"]
    assert ">loss<" in graph["image/svg+xml"] and ">w<" in graph["image/svg+xml"]
    assert steps["text/html"].startswith("<iframe")
    assert "Cell In[2], line 3" in table["text/plain"] and "loss.backward()" in table["text/html"]
    assert "<svg" in plot["image/svg+xml"] and "<svg" in rows["image/svg+xml"]
