"""Implements `eval hearing`, which compares speech-to-text models."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from common.config.settings import Config
from common.models import store
from common.models.catalogue import catalogue
from common.runtime.errors import UserError
from common.storage.home import Home
from inglenook.cli import inputs, output
from inglenook.cli.evaluate.results import choose_output_folder, write_results
from inglenook.cli.lifecycle import stop_on_signals
from inglenook.cli.models import new_fetcher
from inglenook.eval.hearing.comparison import SttComparison
from inglenook.eval.hearing.dataset import read_folder
from inglenook.eval.hearing.transcribe import transcribe_all, with_model
from inglenook.eval.report.pages import hearing_page
from inglenook.eval.temp_home import caveats


def compare(folder: Path, named: Sequence[str], out: Path | None, max_wer: float | None) -> None:
    clips, out = read_folder(folder, output.note), choose_output_folder(out, "hearing")
    home, config = inputs.load_home()
    stop_on_signals()
    current, models = _models(home, config, named)
    for caveat in caveats(home, Config()):
        output.note(caveat)
    heard = {}
    for model in models:
        with output.progress_bar(model, len(clips)) as advance:
            heard[model] = transcribe_all(home, with_model(config, model), clips, advance)
    comparison = SttComparison(clips, heard, current)
    gated = current if current in heard else comparison.advice[0]
    wer = 100 * comparison.overall[gated].value
    is_over = max_wer is not None and wer > max_wer
    failures = [f"{gated} has {wer:.1f}% word errors, over {max_wer:g}%."] if is_over else []
    figures = {"passed": not failures, "failures": failures} | comparison.as_json()
    figures = write_results(out, figures, hearing_page(comparison, failures))
    lines = [
        f"Word errors, with 95% intervals:\n{output.table(comparison.rows())}\n",
        f"The report is {figures['report']}",
        comparison.advice[1],
    ]
    output.result(figures, "\n".join([*lines, *failures]))
    if failures:
        raise typer.Exit(1)


def _models(home: Home, config: Config, named: Sequence[str]) -> tuple[str, list[str]]:
    """Returns the current model and the models to compare, fetching any that are missing."""

    def fetch(name: str) -> str:
        return new_fetcher(home, with_model(config, name)).ensure("stt").name

    if len(named) > 1:
        own = store.best_installed("stt", home, config)
        models = [fetch(_resolve_path(name)) for name in named]
        return own.name if own else "", list(dict.fromkeys(models))
    current = fetch(config.stt.model)
    if named:
        return current, list(dict.fromkeys([current, fetch(_resolve_path(named[0]))]))
    others = [one for one in catalogue()["stt"] if one.name != current]
    if installed := [one.name for one in others if store.find(home, one)]:
        return current, [current, *map(fetch, installed)]
    for other in sorted(others, key=lambda one: one.size_mb or 0):
        with suppress(UserError):
            return current, [current, fetch(other.name)]
    return current, [current]


def _resolve_path(name: str) -> str:
    """Resolves a path from the working folder. The config would resolve it from its own."""
    return str(path.absolute()) if (path := Path(name).expanduser()).exists() else name
