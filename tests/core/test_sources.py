import importlib
import sys
from pathlib import Path
from types import ModuleType

import pytest

from robosoccer.core.plugins import load_plugin
from robosoccer.core.sources import source_hash

FILES = {
    "team/__init__.py": "",
    "team/press.py": (
        "import json\nimport numpy\nfrom . import speeds\n\n"
        "def press(state, command):\n    import lazy\n    from team.deep.er import GAP\n"
    ),
    "team/speeds.py": "from team import press\nTOP = 0.2\n",
    "team/deep/__init__.py": "",
    "team/deep/er.py": "GAP = 1\n",
    "team/unused.py": "",
    "lazy.py": "try:\n    from . import nothing\nexcept ImportError:\n    pass\n",
}
NOTEBOOK = """
from dataclasses import dataclass
from functools import partial
from robosoccer.core.kernel import kernel
from team import speeds

SPOT = (0.6, 0.0)
calls = []

@kernel
def gap(x): return x - 0.11

def press(state, command, speed=0.12):
    calls.append(1)
    return [gap(x) for x in SPOT], (0.13, speeds.TOP)

class Base:
    @staticmethod
    def reach(): return 0.14

class Task(Base):
    def control(self): return press(super().reach(), None)

@dataclass
class Presser:
    def __call__(self, state, command): return 0.15

presser, gentle, unrelated = Presser(), partial(press, speed=0.16), 0.17
"""


@pytest.fixture
def hashed(tmp_path, monkeypatch):
    """Write the files with some changed, and give a plugin's hash as a new process would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in [name for name in sys.modules if name.split(".")[0] in ("team", "lazy")]:
            del sys.modules[name]

    def hash_of(reference="team.press:press", changes=(), notebook=NOTEBOOK):
        forget()
        for name, text in (FILES | dict(changes)).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(text.encode())
        importlib.invalidate_caches()
        monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
        if reference.startswith("__main__"):
            exec(notebook, vars(main))
        return source_hash(load_plugin(reference), reference.partition(":")[0])

    yield hash_of
    forget()


@pytest.mark.parametrize("file", ["team/press.py", "team/speeds.py", "team/deep/er.py", "lazy.py"])
def test_a_change_to_a_plugin_or_its_helpers_is_noticed(hashed, file):
    assert hashed() != hashed(changes={file: FILES[file] + "EXTRA = 1\n"})


def test_line_ends_a_bom_and_other_files_change_nothing(hashed):
    windows = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in FILES.items()}
    assert hashed() == hashed(changes=windows) == hashed(changes={"team/unused.py": "EXTRA = 1"})


def test_an_edit_counts_only_once_it_is_what_runs(hashed):
    before = hashed()
    Path("team/press.py").write_text(FILES["team/press.py"] + "EXTRA = 1\n")
    assert source_hash(load_plugin("team.press:press"), "team.press") == before
    importlib.reload(sys.modules["team.press"])
    assert source_hash(load_plugin("team.press:press"), "team.press") != before


@pytest.mark.parametrize(
    ("name", "number"),
    [*(("Task", n) for n in ("0.6", "0.11", "0.12", "0.13", "0.14")), ("presser", "0.15"), ("gentle", "0.16")],
)
def test_a_change_to_anything_that_a_notebooks_plugin_uses_is_noticed(hashed, name, number):
    usual = hashed(f"__main__:{name}")
    assert usual != hashed(f"__main__:{name}", notebook=NOTEBOOK.replace(number, "0.9"))
    assert usual == hashed(f"__main__:{name}", notebook="\n" + NOTEBOOK.replace("0.17", "0.9") + "calls.append(1)")


def test_a_notebooks_constants_and_modules_count_as_they_are_now(hashed):
    before = hashed("__main__:press")
    sys.modules["__main__"].SPOT = (0.3, 0.0)
    assert source_hash(load_plugin("__main__:press"), "__main__") != before
    assert hashed("__main__:press", {"team/speeds.py": "TOP = 0.1"}) != before
