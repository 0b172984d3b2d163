"""One HTML page, with its tables and figures as files, for runs, experiments, studies and leagues."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import is_ours, user_path, write_own
from robosoccer.core.locks import locked
from robosoccer.experiments import results
from robosoccer.jobs.folders import set_aside, slug, table_text
from robosoccer.leagues import folder as leagues
from robosoccer.leagues.standings import read_league
from robosoccer.learning.run_folder import is_run, read_run
from robosoccer.reports.loose_runs import as_experiments
from robosoccer.reports.sections import Picture, Section, experiment_section, league_section, study_section
from robosoccer.tuning import study

PAGE = "report.html"
_CONTENTS = ".robosoccer-report"  # lists a report's files, so that the next one replaces those and no others
_TEMPLATE = Path(__file__).with_name("report.html.jinja")
_SECTIONS = {  # by the record that marks a folder
    study.RECORD: lambda folder: study_section(study.read_study(folder)),
    results.RECORD: lambda folder: experiment_section(results.read_experiment(folder)),
    leagues.RECORD: lambda folder: league_section(read_league(folder)),
}


def report(*folders: str | Path, out: str | Path | None = None) -> Path:
    """Write a report on runs, experiments, studies, leagues or folders that hold any, and return the path of its page.

    It goes to `out`, which defaults to `report` inside the folder or, if there are several, in the working folder.
    Nothing is played, and no plugin that the folders name is imported.
    """
    if not folders:
        raise RobosoccerError("name a run, an experiment, a study or a league to report on")
    given = [user_path(folder) for folder in folders]
    found = {path.resolve(): path for top in given for path in _subjects(top)}.values()
    sections = [section(folder) for folder in found for name, section in _SECTIONS.items() if (folder / name).is_file()]
    sections += map(experiment_section, as_experiments([read_run(folder) for folder in found if is_run(folder)]))
    default = Path("report") if given[1:] else given[0] / "report"
    return _write(sections, default if out is None else user_path(out))


def _subjects(top: Path) -> list[Path]:
    def search(folder: Path) -> Iterator[Path]:
        if is_run(folder) or any((folder / name).is_file() for name in _SECTIONS):
            yield folder
        elif folder == top or not (folder.is_symlink() or folder.name.startswith(".")):
            for child in sorted(path for path in folder.iterdir() if path.is_dir()):
                yield from search(child)

    if not top.is_dir():
        raise RobosoccerError(f"there is no folder {top}")
    if not (found := list(search(top))):
        raise RobosoccerError(f"{top} holds no run, experiment, study or league")
    return found


def _write(sections: Sequence[Section], out: Path) -> Path:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))
    files: dict[str, bytes | str] = {}
    for number, section in enumerate(sections, 1):
        prefix = f"{number}-{slug(section.title)[:40]}-" if sections[1:] else ""
        command = {"command": section.command} if section.command else {}
        for name, rows in section.tables.items():
            files |= {f"{prefix}{name}.csv": table_text([row | command for row in rows])} if rows else {}
        files |= {f"{prefix}{name}": content for name, content in section.files.items() if content}
        for picture in (block for block in section.blocks if isinstance(block, Picture)):
            images = {"png": picture.png, **picture.for_paper}
            files |= {f"{prefix}{picture.name}.{suffix}": image for suffix, image in images.items()}
    files[PAGE] = template.render(sections=sections, version=__version__)
    contents = out / _CONTENTS
    with locked(out, [*files, _CONTENTS]):
        earlier = set(contents.read_text(encoding="utf-8", errors="replace").splitlines() if contents.exists() else ())
        present = [path for path in sorted(out.iterdir()) if path.name in earlier or path.name in files]
        for path in (path for path in present if path.name in files):
            if path.name not in earlier or (is_ours(contents) and not is_ours(path)):
                cause = "has been edited" if path.name in earlier else "exists and is not from a report"
                raise RobosoccerError(f"{path} {cause}; move it, or choose another --out")
        if not is_ours(contents):
            set_aside(out, [*earlier, _CONTENTS])
        write_own(contents, "\n".join(sorted(earlier | set(files))))
        for name, content in files.items():
            write_own(out / name, content)
        for path in present:
            if path.name not in files and is_ours(path):
                path.unlink(missing_ok=True)
        write_own(contents, "\n".join(files))
    return out / PAGE
