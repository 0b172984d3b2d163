"""The manual's code, the notebooks and the training scripts, each run in an empty folder."""

import ast
import re
import runpy
import sys
from pathlib import Path
from types import ModuleType

import nbformat
import pytest
from nbclient import NotebookClient

import robosoccer

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if BLOCK.search(page.read_text(encoding="utf-8"))
]
# What the sizes in a notebook's "parameters" cell become.
SMALL = {
    "STEPS": 300,
    "EPISODES": 2,
    "SECONDS": 2,
    "SEEDS": 1,
    "TRIALS": 2,
    "FINAL_SEEDS": 1,
    "WORKERS": None,
    "VIDEO_SIZE": (128, 72),
}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize("page", PAGES)
def test_the_code_on_a_page_runs(page, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    monkeypatch.setitem(sys.modules, "__main__", script := ModuleType("__main__"))
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback points into the page
        exec(compile(lines_before + block[1], ROOT / page, "exec"), vars(script))


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("notebooks/*.ipynb")))
def test_a_notebook_runs_at_small_sizes(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code), "clear the outputs"
    [sizes] = [cell for cell in code if "parameters" in cell.metadata.get("tags", ())]
    names = [node.id for node in ast.walk(ast.parse(sizes.source)) if isinstance(node, ast.Name)]
    sizes.source += "".join(f"\n{name} = {SMALL[name.upper()]!r}" for name in names if name.upper() in SMALL)

    NotebookClient(notebook, timeout=900, startup_timeout=300).execute()

    shown = [output.get("data", {}) for cell in code for output in cell.outputs]
    assert any("image/png" in data for data in shown)
    if name == "quick_start.ipynb":
        assert any('src="data:video/mp4;base64,' in data.get("text/html", "") for data in shown)


def run_script(monkeypatch, name, *flags):
    monkeypatch.setattr(sys, "argv", [name, "--steps", "300", "--episodes", "1", "--out", "run", *flags])
    runpy.run_path(str(ROOT / "scripts" / name), run_name="__main__")
    assert robosoccer.read_run("run").finished


def test_the_free_kick_script(monkeypatch, capsys):
    watch = robosoccer.watch
    cheap = {"episodes": 1, "size": (64, 64), "speed": 16}
    monkeypatch.setitem(vars(robosoccer), "watch", lambda source, **options: watch(source, **options | cheap))
    run_script(monkeypatch, "train_free_kick.py")
    assert "free-kick on bullet" in capsys.readouterr().out and Path("run/kicks.mp4").stat().st_size > 1000


@pytest.mark.parametrize("game", ["keepaway", "classic-keepaway"])
def test_the_keepaway_script(monkeypatch, capsys, game):
    run_script(monkeypatch, "train_keepaway.py", "--game", game)
    assert capsys.readouterr().out.count("s of possession") == 3
