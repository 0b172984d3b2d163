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
