"""Implements `eval run`, `eval score` and `eval cases`."""

import asyncio
import os
from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

import typer
from pydantic import ValidationError

from common.config.persona import load_persona
from common.config.reader import load_config
from common.config.settings import Config, LlmSection
from common.runtime.errors import UserError
from common.runtime.process_record import ProcessRecord
from common.storage.home import Home
from deploy.gpu.plan import plan_this_machine
from deploy.startup import start
from inglenook.cli import inputs, output
from inglenook.cli.evaluate.results import choose_output_folder, write_results
from inglenook.cli.lifecycle import stop_on_signals
from inglenook.cli.models import new_fetcher
from inglenook.eval import saved_run
from inglenook.eval.audio import read_clip
from inglenook.eval.cases import Case, filter_cases, load_cases
from inglenook.eval.comparison import compare
from inglenook.eval.judge import KEY_VARIABLE, Judge
from inglenook.eval.limits import AnswerLimits
from inglenook.eval.rows import read_text
from inglenook.eval.runner import CaseRunner
from inglenook.eval.saved_run import SavedRun, TurnKey
from inglenook.eval.scores import parse_gates, score
from inglenook.eval.summary import Summary
from inglenook.eval.temp_home import caveats, temporary_home

_MAX_FAULTS_SHOWN = 20


class ScoringOptions:
    """The baseline, gates and limits for scoring. They are validated before the run starts."""

    def __init__(self, baseline: Path | None, gates: Sequence[str], limits: AnswerLimits) -> None:
        self._baseline = saved_run.load_run(baseline) if baseline else None
        self._gates, self._limits = parse_gates(gates), limits

    def check_overlap(self, keys: set[TurnKey]) -> None:
        if self._baseline and not keys & {turn.key for turn in self._baseline.turns}:
            raise UserError("The baseline has none of these cases. Give one made from the same.")

    def summarise(self, run: SavedRun) -> Summary:
        scores = score(run, self._limits, self._gates)
        comparison = compare(scores, self._baseline, self._limits) if self._baseline else None
        return Summary(scores, comparison, self._gates)


def select_cases(files: Sequence[Path], only: Sequence[str]) -> list[Case]:
    return filter_cases(load_cases(files, output.note, read_clip), only)


def open_judge(url: str, model: str, rubric: Path | None) -> Judge | None:
    if not url:
        if model or rubric:
            raise UserError("--judge-model and --rubric need --judge, with its server's address.")
        return None
    try:
        root = LlmSection(url=url).url
    except ValidationError:
        raise UserError("Give --judge an address such as http://127.0.0.1:11434/v1.") from None
    text = " ".join(read_text(rubric).split()) if rubric else ""
    if rubric and not text:
        raise UserError(f"{rubric} is empty. Say in it what makes a good answer.")
    return Judge(root, os.environ.get(KEY_VARIABLE, "").strip(), model, text)


def show_cases(cases: Sequence[Case]) -> None:
    rows = [
        {
            "id": case.id,
            "question": step.question,
            "expects": "; ".join(
                f"{name} {', '.join(value) if isinstance(value, list) else value}"
                for name, value in step.model_dump(exclude={"say"}, exclude_defaults=True).items()
            ),
        }
        for case in cases
        for step in case.turns
    ]
    records = [case.model_dump(exclude_defaults=True) for case in cases]
    output.results(records, f"{output.table(rows)}\n{len(cases)} cases, {len(rows)} turns.")


def run(
    cases: Sequence[Case],
    out: Path | None,
    scoring: ScoringOptions,
    judge: Judge | None,
    *,
    aloud: bool,
) -> None:
    scoring.check_overlap(set(saved_run.steps_of(cases)))
    folder = choose_output_folder(out, "eval")
    new_run, sounds = _run_cases(cases, aloud=aloud)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / saved_run.SOUNDS).mkdir()
    for name, sound in sounds.items():
        (folder / saved_run.SOUNDS / name).write_bytes(sound)
    new_run.save(folder / saved_run.FILE)
    if judge:
        _judge_and_save(new_run, folder / saved_run.FILE, judge)
    _report(scoring.summarise(new_run), folder)


def rescore(
    path: Path, files: Sequence[Path], scoring: ScoringOptions, judge: Judge | None
) -> None:
    whole, file = saved_run.load_run(path), saved_run.file_of(path)
    steps = saved_run.steps_of(load_cases(files, output.note, lambda _: None)) if files else {}
    if steps and not (shared := len(whole.with_expectations(steps).turns)):
        raise UserError(f"{path} has none of those cases. Run them with `inglenook eval`.")
    if steps and shared < len(steps):
        output.note(f"{len(steps) - shared} of those turns are not in the run, so not scored.")
    scoring.check_overlap({turn.key for turn in whole.turns if not steps or turn.key in steps})
    if judge:
        all_steps = {turn.key: turn.step for turn in whole.turns} | steps
        _judge_and_save(whole := whole.with_expectations(all_steps), file, judge)
    _report(scoring.summarise(whole.with_expectations(steps) if steps else whole), file.parent)


def _run_cases(cases: Sequence[Case], *, aloud: bool) -> tuple[SavedRun, dict[str, bytes]]:
    real_home, config = inputs.load_home()
    persona = load_persona(real_home.persona_file)
    for caveat in caveats(real_home, config):
        output.note(caveat)
    started = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}"
    stop_on_signals()
    with temporary_home(real_home, config) as home:
        output.note("Starting a throwaway home, with your settings.")
        plan = plan_this_machine(home, config := load_config(home.config_file))
        config = plan.applied_to(config)
        start(home, config, plan, new_fetcher(home, config), lambda _: None, output.note)
        runner = CaseRunner(home, config, aloud=aloud)
        with output.progress_bar("Asking", sum(len(case.turns) for case in cases)) as advance:
            turns = asyncio.run(runner.run(cases, advance))
        settings = _settings(home, config) | {"persona": persona.character}
    return SavedRun(started=started, settings=settings, turns=turns), runner.sounds


def _settings(home: Home, config: Config) -> dict[str, str]:
    records = {name: ProcessRecord.read(home, name) for name in config.services}
    models = {name: f"{one.model}, on {one.device}" for name, one in records.items() if one.model}
    if config.llm.url:
        models["llm"] = f"{config.llm.model or 'the first model'}, at llm.url"
    voice = f"{config.voice.name or config.base_voice}, by {', '.join(config.chain)}"
    return {"inglenook": version("inglenook"), **models, "voice": voice}


def _judge_and_save(run: SavedRun, file: Path, judge: Judge) -> None:
    try:
        with output.progress_bar("Judging", len(run.turns)) as advance:
            judge.judge(run, advance)
    except UserError as error:
        raise UserError(f"{error} The run is kept, for `eval score {file.parent}`.") from None
    run.save(file)


def _report(summary: Summary, folder: Path) -> None:
    from inglenook.eval.report.pages import run_page  # matplotlib is slow to import

    figures = write_results(folder, summary.as_json(), run_page(summary, folder))
    faults = [
        f"{one.turn.case}: {check}: {why}"
        for one in summary.scores.turns
        for check, why in one.faults.items()
    ]
    if (more := len(faults) - _MAX_FAULTS_SHOWN) > 0:
        faults[_MAX_FAULTS_SHOWN:] = [f"The report has {more} more."]
    parts = [
        "\n".join(faults),
        *(output.table(rows) for rows in (summary.check_rows(), summary.wait_rows()) if rows),
        "\n".join([*summary.notes(), f"The report is {figures['report']}"]),
        "\n".join(["It fails.", *summary.failures]) if summary.failures else "It passes.",
    ]
    output.result(figures, "\n\n".join(filter(None, parts)))
    if summary.failures:
        raise typer.Exit(1)
