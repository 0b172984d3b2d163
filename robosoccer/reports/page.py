"""One HTML page, with its tables as CSV and its pictures as PNG, for runs, experiments and studies."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from robosoccer import __version__
from robosoccer.core.errors import RobosoccerError
from robosoccer.core.files import user_path, write_atomically
from robosoccer.core.locks import locked
from robosoccer.experiments import pace, results, summary
from robosoccer.jobs.folders import Row, slug, write_table
from robosoccer.learning.run_folder import is_run, read_run
from robosoccer.reports import plots
from robosoccer.reports import tables as display
from robosoccer.reports.loose_runs import as_experiments
from robosoccer.reports.tables import TextTable
from robosoccer.tuning import study

PAGE = "report.html"
_CONTENTS = ".robosoccer-report"  # lists a report's files, so that the next one replaces those and no others
_TEMPLATE = Path(__file__).with_name("report.html.jinja")


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    note: str = ""

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


@dataclass
class Section:
    title: str
    facts: list[str]
    paragraphs: list[str]
    command: str
    blocks: list[Picture | TextTable] = field(default_factory=list)
    details: list[TextTable] = field(default_factory=list)  # folded away at first
    tables: dict[str, list[Row]] = field(default_factory=dict)  # for CSV files, by name


def report(*folders: str | Path, out: str | Path | None = None) -> Path:
    """Write a report on runs, experiments, studies, or folders that hold any, and return the path of its page.

    It goes to `out`, which defaults to `report` inside the folder or, if there are several, in the working folder.
    Nothing is played, and no plugin that the folders name is imported.
    """
    if not folders:
        raise RobosoccerError("name a run, an experiment or a study to report on")
    given = [user_path(folder) for folder in folders]
    sections, runs = [], []
    for folder in {path.resolve(): path for top in given for path in _subjects(top)}.values():
        if is_run(folder):
            runs.append(read_run(folder))
        elif (folder / study.RECORD).is_file():
            sections.append(_study_section(study.read_study(folder)))
        else:
            sections.append(_experiment_section(results.read_experiment(folder)))
    sections += map(_experiment_section, as_experiments(runs))
    default = Path("report") if given[1:] else given[0] / "report"
    return _write(sections, default if out is None else user_path(out))


def _subjects(top: Path) -> list[Path]:
    def search(folder: Path) -> Iterator[Path]:
        if is_run(folder) or (folder / study.RECORD).is_file() or (folder / results.RECORD).is_file():
            yield folder
        elif folder == top or not (folder.is_symlink() or folder.name.startswith(".")):
            for child in sorted(path for path in folder.iterdir() if path.is_dir()):
                yield from search(child)

    if not top.is_dir():
        raise RobosoccerError(f"there is no folder {top}")
    if not (found := list(search(top))):
        raise RobosoccerError(f"{top} holds no run, experiment or study")
    return found


def _experiment_section(experiment: results.Experiment) -> Section:
    record = experiment.record
    scored = sum(len(result.scores) == len(record.scorings) for result in experiment.results)
    planned = max(len(experiment.results), record.seeds * len(record.variants))
    facts = [experiment.game, _counted(len(record.variants), "variant"), _counted(scored, "run")]
    facts += [f"{planned - scored} not finished"] if planned > scored else []
    paragraphs = [record.description, record.source and f"Published figures: {record.source}"]
    section = Section(record.title, facts, paragraphs, record.command)
    section.blocks += display.score_tables(experiment)
    if scored:
        section.blocks.append(Picture("scores", "Final scores", plots.final_scores(experiment)))
    if curves := summary.curve_rows(experiment):
        note = "The mean over runs, and its 95% bootstrap interval."
        section.blocks.append(Picture("curves", "Learning curves", plots.learning_curves(experiment), note))
    section.blocks += [display.comparison_table(experiment), display.reference_table(experiment)]
    section.details.append(display.run_table(experiment))
    section.tables = {
        "summary": summary.summary_rows(experiment),
        "results": summary.run_rows(experiment),
        "comparisons": summary.comparison_rows(experiment),
        "curves": curves,
    }
    return section


def _study_section(found: study.Study) -> Section:
    record = found.record
    states = [trial.state for trial in record.trials]
    words = {"complete": "complete", "pruned": "pruned", "fail": "failed", "running": "running", "waiting": "waiting"}
    facts = [f"{states.count(state)} {word}" for state, word in words.items() if state in states]
    paragraphs = [
        f"A trial's value is the mean score of {_counted(record.tune.seeds, 'run')}, "
        f"over {record.tune.episodes:,} episodes each."
        + (" Every point of the search space has been tried." if record.used_up else "")
    ]
    game = str(record.config.get("game", {}).get("name", ""))
    section = Section(f"Study: {found.folder.resolve().name}", [game, *facts], paragraphs, record.command)
    section.blocks.append(display.finalist_table(found))
    if found.finished:
        section.blocks += [
            Picture("history", "History", plots.history(found)),
            Picture(
                "importance",
                "What mattered",
                plots.importance(found),
                "A rough guide until there are dozens of trials.",
            ),
            Picture("curves", "Learning curves", plots.trial_curves(found)),
        ]
    section.details.append(display.trial_table(found))
    section.tables = {"trials": found.rows()}
    return section


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _write(sections: Sequence[Section], out: Path) -> Path:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))
    files: dict[str, bytes | str | list[Row]] = {}
    for number, section in enumerate(sections, 1):
        prefix = f"{number}-{slug(section.title)}-" if sections[1:] else ""
        command = {"command": section.command} if section.command else {}
        files |= {
            f"{prefix}{name}.csv": [row | command for row in rows] for name, rows in section.tables.items() if rows
        }
        files |= {f"{prefix}{block.name}.png": block.png for block in section.blocks if isinstance(block, Picture)}
    files[PAGE] = template.render(sections=sections, version=__version__, success=pace.SUCCESS)
    with locked(out):
        earlier = (
            set((out / _CONTENTS).read_text(encoding="utf-8").splitlines()) if (out / _CONTENTS).exists() else set()
        )
        if foreign := [name for name in files if name not in earlier and (out / name).exists()]:
            raise RobosoccerError(f"{out / foreign[0]} exists and is not from a report; choose another --out")
        write_atomically(out / _CONTENTS, "\n".join(sorted(earlier | set(files))))
        for name, content in files.items():
            write_table(out / name, content) if isinstance(content, list) else write_atomically(out / name, content)
        for path in list(out.iterdir()):
            if path.name in earlier - set(files) and path.suffix in (".csv", ".png"):
                path.unlink()
        write_atomically(out / _CONTENTS, "\n".join(files))
    return out / PAGE
