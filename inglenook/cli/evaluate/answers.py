"""`eval run`, `eval score` and `eval cases`."""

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
from inglenook.cli import output
from inglenook.cli.evaluate.results import free_folder, write_results
from inglenook.cli.lifecycle import stop_on_signals
from inglenook.cli.models import new_fetcher
from inglenook.eval import saved
from inglenook.eval.cases import Case, in_groups, load_cases
from inglenook.eval.comparison import compare
from inglenook.eval.judge import KEY_VARIABLE, Judge
from inglenook.eval.limits import Limits
from inglenook.eval.rows import read_text
from inglenook.eval.runner import Runner
from inglenook.eval.saved import Key, Run
from inglenook.eval.scores import read_gates, score
from inglenook.eval.sound import read_clip
from inglenook.eval.summary import Summary
from inglenook.eval.throwaway import cautions, throwaway_home

_FAULTS_SHOWN = 20


class Marking:
    """How a run is to be scored. A mistake in that is met before the run."""

    def __init__(self, baseline: Path | None, gates: Sequence[str], limits: Limits) -> None:
        self._baseline = saved.load_run(baseline) if baseline else None
        self._gates, self._limits = read_gates(gates), limits

    def check_overlap(self, keys: set[Key]) -> None:
        if self._baseline and not keys & {turn.key for turn in self._baseline.turns}:
            raise UserError("The baseline has none of these cases. Give one made from the same.")

    def summarise(self, run: Run) -> Summary:
        scores = score(run, self._limits, self._gates)
        comparison = compare(scores, self._baseline, self._limits) if self._baseline else None
        return Summary(scores, comparison, self._gates)


def chosen_cases(files: Sequence[Path], only: Sequence[str]) -> list[Case]:
    return in_groups(load_cases(files, output.complain, read_clip), only)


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
    cases: Sequence[Case], out: Path | None, marking: Marking, judge: Judge | None, *, aloud: bool
) -> None:
    marking.check_overlap(set(saved.steps_of(cases)))
    folder = free_folder(out, "eval")
    made, sounds = _put_to_the_house(cases, aloud=aloud)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / saved.SOUNDS).mkdir()
    for name, sound in sounds.items():
        (folder / saved.SOUNDS / name).write_bytes(sound)
    made.save(folder / saved.FILE)
    if judge:
        _have_judged(made, folder / saved.FILE, judge)
    _report(marking.summarise(made), folder)


def score_again(path: Path, files: Sequence[Path], marking: Marking, judge: Judge | None) -> None:
    whole, file = saved.load_run(path), saved.file_of(path)
    steps = saved.steps_of(load_cases(files, output.complain, lambda _: None)) if files else {}
    if steps and not (shared := len(whole.expecting(steps).turns)):
        raise UserError(f"{path} has none of those cases. Run them with `inglenook eval`.")
    if steps and shared < len(steps):
        output.complain(f"{len(steps) - shared} of those turns are not in the run, so not scored.")
    marking.check_overlap({turn.key for turn in whole.turns if not steps or turn.key in steps})
    if judge:
        all_steps = {turn.key: turn.step for turn in whole.turns} | steps
        _have_judged(whole := whole.expecting(all_steps), file, judge)
    _report(marking.summarise(whole.expecting(steps) if steps else whole), file.parent)


def _put_to_the_house(cases: Sequence[Case], *, aloud: bool) -> tuple[Run, dict[str, bytes]]:
    owners = Home.from_env()
    config, persona = load_config(owners.config_file), load_persona(owners.persona_file)
    for caution in cautions(owners, config):
        output.complain(caution)
    started = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %z}"
    stop_on_signals()
    with throwaway_home(owners, config) as home:
        output.complain("Starting a throwaway home, with your settings.")
        plan = plan_this_machine(home, config := load_config(home.config_file))
        config = plan.applied_to(config)
        start(home, config, plan, new_fetcher(home, config), lambda _: None, output.complain)
        runner = Runner(home, config, aloud=aloud)
        with output.counting("Asking", sum(len(case.turns) for case in cases)) as advance:
            turns = asyncio.run(runner.run(cases, advance))
        settings = _settings(home, config) | {"persona": persona.character}
    return Run(started=started, settings=settings, turns=turns), runner.sounds


def _settings(home: Home, config: Config) -> dict[str, str]:
    records = {name: ProcessRecord.read(home, name) for name in config.services}
    models = {name: f"{one.model}, on {one.device}" for name, one in records.items() if one.model}
    if config.llm.url:
        models["llm"] = f"{config.llm.model or 'the first model'}, at llm.url"
    voice = f"{config.voice.name or config.tts_kokoro.voice}, by {', '.join(config.chain)}"
    return {"inglenook": version("inglenook"), **models, "voice": voice}


def _have_judged(run: Run, file: Path, judge: Judge) -> None:
    try:
        with output.counting("Judging", len(run.turns)) as advance:
            judge.judge(run, advance)
    except UserError as error:
        raise UserError(f"{error} The run is kept, for `eval score {file.parent}`.") from None
    run.save(file)


def _report(summary: Summary, folder: Path) -> None:
    from inglenook.eval.report.pages import run_page  # only a report waits for its plots

    figures = write_results(folder, summary.as_json(), run_page(summary, folder))
    faults = [
        f"{one.turn.case}: {check}: {why}"
        for one in summary.scores.turns
        for check, why in one.faults.items()
    ]
    if (more := len(faults) - _FAULTS_SHOWN) > 0:
        faults[_FAULTS_SHOWN:] = [f"The report has {more} more."]
    parts = [
        "\n".join(faults),
        *(output.table(rows) for rows in (summary.check_rows(), summary.wait_rows()) if rows),
        "\n".join([*summary.notes(), f"The report is {figures['report']}"]),
        "\n".join(["It fails.", *summary.failures]) if summary.failures else "It passes.",
    ]
    output.result(figures, "\n\n".join(filter(None, parts)))
    if summary.failures:
        raise typer.Exit(1)
