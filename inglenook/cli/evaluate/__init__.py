"""The `eval` commands. Each imports its code when it runs, to keep other commands quick."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from inglenook.cli import output
from inglenook.eval.limits import AnswerLimits


class _RunsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        first = next((one for one in args if one != "--json"), "")
        is_named = first in (*self.commands, "--help")
        return super().parse_args(ctx, args if is_named else ["run", *args])


app = typer.Typer(cls=_RunsByDefault, rich_markup_mode=None)

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Cases, in CSV or JSONL.", show_default="the starter"),
]
Only = Annotated[list[str] | None, typer.Option(help="A group of cases, or one's id. Repeatable.")]
Out = Annotated[Path | None, typer.Option(help="A new folder for the figures and the report.")]
Baseline = Annotated[Path | None, typer.Option(help="A saved run to compare with.")]
Gates = Annotated[
    list[str] | None, typer.Option(help="CHECK=PERCENT of turns that must pass. Repeatable.")
]
MaxWords = Annotated[int, typer.Option(min=1, help="For an answer.")]
MaxWait = Annotated[int, typer.Option(min=1, help="For an answer's first sound.")]
JudgeUrl = Annotated[
    str, typer.Option(help="An OpenAI-compatible URL. It is sent each question and answer.")
]
JudgeModel = Annotated[str, typer.Option(help="By default, the first that its server lists.")]
Rubric = Annotated[Path | None, typer.Option(help="A text file, in place of the judge's own.")]


@app.callback()
def evaluate(_: output.Json = False) -> None:
    """Find out how good the house is. With no command, it is `eval run`."""


@app.command()
def run(
    files: Files = None,
    only: Only = None,
    aloud: Annotated[
        bool, typer.Option("--aloud", help="Have the house's voice ask the typed questions.")
    ] = False,
    out: Out = None,
    baseline: Baseline = None,
    gate: Gates = None,
    max_words: MaxWords = AnswerLimits.max_words,
    max_wait_ms: MaxWait = AnswerLimits.first_sound_ms,
    judge: JudgeUrl = "",
    judge_model: JudgeModel = "",
    rubric: Rubric = None,
    _: output.Json = False,
) -> None:
    """Put cases to a throwaway home that has your settings, and score its answers."""
    from inglenook.cli.evaluate import answers

    scoring = answers.ScoringOptions(baseline, gate or [], AnswerLimits(max_words, max_wait_ms))
    cases = answers.select_cases(files or [], only or [])
    answers.run(cases, out, scoring, answers.open_judge(judge, judge_model, rubric), aloud=aloud)


@app.command()
def score(
    saved: Annotated[Path, typer.Argument(metavar="RUN", help="A folder that `eval` wrote.")],
    cases: Annotated[
        list[Path] | None, typer.Option(help="Expect what these do now. Repeatable.")
    ] = None,
    baseline: Baseline = None,
    gate: Gates = None,
    max_words: MaxWords = AnswerLimits.max_words,
    max_wait_ms: MaxWait = AnswerLimits.first_sound_ms,
    judge: JudgeUrl = "",
    judge_model: JudgeModel = "",
    rubric: Rubric = None,
    _: output.Json = False,
) -> None:
    """Score a saved run again, with none of the house's models."""
    from inglenook.cli.evaluate import answers

    scoring = answers.ScoringOptions(baseline, gate or [], AnswerLimits(max_words, max_wait_ms))
    answers.rescore(saved, cases or [], scoring, answers.open_judge(judge, judge_model, rubric))


@app.command("cases")
def list_cases(files: Files = None, only: Only = None, _: output.Json = False) -> None:
    """Check cases, and show them as they are understood. With --json, that is a file of cases."""
    from inglenook.cli.evaluate import answers

    answers.show_cases(answers.select_cases(files or [], only or []))


@app.command()
def hearing(
    folder: Path,
    model: Annotated[
        list[str] | None,
        typer.Option(help="As for stt.model. Repeatable.", show_default="yours, and others"),
    ] = None,
    out: Out = None,
    max_wer: Annotated[
        float | None, typer.Option(min=0, help="Fail if the house's model passes this percentage.")
    ] = None,
    _: output.Json = False,
) -> None:
    """Compare speech to text models on your own recordings, by speaker."""
    from inglenook.cli.evaluate import stt_models

    stt_models.compare(folder, model or [], out, max_wer)


@app.command()
def record(
    folder: Path,
    lines: Annotated[Path | None, typer.Option(help="Your own sentences, one a line.")] = None,
    tablet: Annotated[
        bool, typer.Option("--tablet", help="Serve it to the house, for a tablet that is set up.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 0,
    _: output.Json = False,
) -> None:
    """Serve a page that guides each speaker through recording a folder for `eval hearing`."""
    from inglenook.cli.evaluate import recording

    recording.serve(folder, lines, port, on_lan=tablet)
