"""`eval hearing`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from common.config.reader import load_config
from common.config.settings import Config
from common.models import store
from common.models.catalogue import catalogue
from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.cli import output
from inglenook.cli.evaluate.results import free_folder, write_results
from inglenook.cli.lifecycle import stop_on_signals
from inglenook.cli.models import new_fetcher
from inglenook.eval.hearing.contest import Contest
from inglenook.eval.hearing.folder import read_folder
from inglenook.eval.hearing.trial import hear_all, with_model
from inglenook.eval.report.pages import hearing_page
from inglenook.eval.throwaway import cautions


def compare(folder: Path, named: Sequence[str], out: Path | None, max_wer: float | None) -> None:
    clips, out = read_folder(folder, output.complain), free_folder(out, "hearing")
    home = Home.from_env()
    config = load_config(home.config_file)
    stop_on_signals()
    current, models = _models(home, config, named)
    for caution in cautions(home, Config()):
        output.complain(caution)
    heard = {}
    for model in models:
        with output.counting(model, len(clips)) as advance:
            heard[model] = hear_all(home, with_model(config, model), clips, advance)
    contest = Contest(clips, heard, current)
    gated = current if current in heard else contest.advice[0]
    wer = 100 * contest.overall[gated].value
    is_over = max_wer is not None and wer > max_wer
    failures = [f"{gated} has {wer:.1f}% word errors, over {max_wer:g}%."] if is_over else []
    figures = {"passed": not failures, "failures": failures} | contest.as_json()
    figures = write_results(out, figures, hearing_page(contest, failures))
    lines = [
        f"Word errors, with 95% intervals:\n{output.table(contest.rows())}\n",
        f"The report is {figures['report']}",
        contest.advice[1],
    ]
    output.result(figures, "\n".join([*lines, *failures]))
    if failures:
        raise typer.Exit(1)


def _models(home: Home, config: Config, named: Sequence[str]) -> tuple[str, list[str]]:
    """The house's own, and those to try. Each has been fetched."""

    def fetch(name: str) -> str:
        return new_fetcher(home, with_model(config, name)).ensure("stt").name

    if len(named) > 1:
        own = store.best_installed("stt", home, config)
        models = [fetch(_from_here(name)) for name in named]
        return own.name if own else "", list(dict.fromkeys(models))
    current = fetch(config.stt.model)
    if named:
        return current, list(dict.fromkeys([current, fetch(_from_here(named[0]))]))
    others = [one for one in catalogue()["stt"] if one.name != current]
    if installed := [one.name for one in others if store.find(home, one)]:
        return current, [current, *map(fetch, installed)]
    for other in sorted(others, key=lambda one: one.size_mb or 0):
        with suppress(UserError):
            return current, [current, fetch(other.name)]
    return current, [current]


def _from_here(name: str) -> str:
    """A path on the command line starts at the working folder, and not beside the config."""
    return str(path.absolute()) if (path := Path(name).expanduser()).exists() else name
