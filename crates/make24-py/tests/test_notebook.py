from pathlib import Path

import nbclient
import nbformat


def test_the_example_notebook_draws_its_plots(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "examples/census.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="python3", timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 5
