import gc
import sys

import numpy as np
import pytest

from robosoccer.core import kernel


def test_the_cache_moves_when_a_callee_in_another_file_changes(tmp_path, monkeypatch):
    package = tmp_path / "robosoccer"
    package.mkdir()
    (package / "caller.py").write_text("from robosoccer.middle import (\n    step,\n)\n")
    (package / "middle.py").write_text("from robosoccer import callee\n")
    monkeypatch.setattr(kernel, "_ROOT", tmp_path)

    def folder(callee, unrelated):
        (package / "callee.py").write_text(callee)
        (package / "unrelated.py").write_text(unrelated)
        return kernel._cache_folder.__wrapped__(package / "caller.py")

    assert folder("SPEED = 1", "") == folder("SPEED = 1", "changed = True") != folder("SPEED = 2", "")


def test_a_users_kernel_needs_no_source_file_and_is_never_cached():
    cell = {"__name__": "__main__", "kernel": kernel.kernel}
    exec(compile("@kernel\ndef double(x): return 2 * x", "/no/such/cell.py", "exec"), cell)
    assert cell["double"](4) == 8
    assert cell["double"].stats.cache_path is None


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load a kernel of the package as a new process would, with tmp_path/home for a home. Gives its cache hits."""
    source = tmp_path / "package" / "double.py"
    source.parent.mkdir()
    source.write_text("@kernel\ndef double(x): return 2 * x")
    monkeypatch.chdir(source.parent)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)

    def call():
        module = {"__name__": "robosoccer.double", "kernel": kernel.kernel}
        exec(compile(source.read_text(), source, "exec"), module)
        assert module["double"](4) == 8 and list(source.parent.iterdir()) == [source]
        return sum(module["double"].stats.cache_hits.values())

    return call


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-99], lambda code: code[:-99] + bytes(99)])
def test_a_damaged_cache_file_is_compiled_again_and_mended(load, tmp_path, damage):
    assert [load(), load()] == [0, 1]
    [file] = (tmp_path / "home").rglob("double-*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [load(), load()] == [0, 1]


def test_kernels_run_with_an_unwritable_home(load, tmp_path):
    (tmp_path / "home").touch()  # a file in the way stops root too
    assert [load(), load()] == [0, 0]


def test_kernels_run_with_no_home(load, monkeypatch):
    monkeypatch.setattr(kernel, "user_cache_path", lambda name: kernel.Path("~/.cache", name))
    assert [load(), load()] == [0, 0]


def test_kernels_run_on_a_full_disk_and_leave_nothing_on_it(load, tmp_path, full_disk):
    full_disk("double")
    assert [load(), load()] == [0, 0]
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def test_kernels_from_one_factory_do_not_share_their_code(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (source := tmp_path / "times.py").write_text("def times(n): return kernel(lambda x: n * x)")
    module = {"__name__": "robosoccer.times", "kernel": kernel.kernel}
    exec(compile(source.read_text(), source, "exec"), module)
    assert (module["times"](2)(5), module["times"](3)(5)) == (10, 15)


CALLING = """
@kernel
def scaled(x, factor=2): return factor * x

@kernel
def first(x): return scaled(x, 3) + scaled(x, 4) + scaled(x)

@kernel
def second(x): return scaled(x, factor=5)
"""


def test_a_callee_is_compiled_once_for_all_callers_constants_and_processes(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (source := tmp_path / "calling.py").write_text(CALLING)
    compiled, compile_extra = [], kernel.compile_extra
    monkeypatch.setattr(kernel, "compile_extra", lambda *a: compiled.append(a[2].__name__) or compile_extra(*a))
    kernel._announce.cache_clear()
    for caller, expected in (("first", 18), ("second", 10)):
        module = {"__name__": "robosoccer.calling", "kernel": kernel.kernel}
        exec(compile(source.read_text(), source, "exec"), module)
        assert module[caller](2) == expected
    assert compiled == ["scaled"] * 2  # with its default, and with a factor
    assert module["scaled"](2, 6) == 12 and gc.isenabled()
    assert caplog.text.count("compiling") == 1


INHERITING = """
@kernel
def same(rows): return rows

@compiler(_nrt=False)
def uncounted(rows): return len(same(rows))

@kernel
def counted(rows): return same(rows)[1:]
"""


def test_a_callee_does_not_keep_the_options_of_its_first_caller(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (source := tmp_path / "inheriting.py").write_text(INHERITING)
    module = {"__name__": "robosoccer.inheriting", "kernel": kernel.kernel, "compiler": kernel.compiler}
    exec(compile(INHERITING, source, "exec"), module)
    rows = np.arange(3)
    assert module["uncounted"](rows) == 3
    references = sys.getrefcount(rows)
    kept = module["counted"](rows)
    assert kept.tolist() == [1, 2] and sys.getrefcount(rows) == references + 1
