"""The `models` commands, which list and fetch models."""

import importlib
from contextlib import suppress
from typing import Annotated

import typer

from common.config.reader import load_config
from common.config.settings import Config
from common.models import store
from common.models.catalogue import OPTIONAL_ROLES, Candidate, candidates, roles
from common.models.fetch import Fetcher
from common.registry import BASE_VOICE_SERVICE, SERVICES
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.capacity import measure_capacity
from deploy.gpu.plan import plan_this_machine
from inglenook.cli import output
from inglenook.voices.usage import base_voices_in_use

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def models(context: typer.Context, _: output.Json = False) -> None:
    """List the models that this machine would use, or fetch them."""
    if context.invoked_subcommand is None:
        list_models()


@app.command("list")
def list_models(_: output.Json = False) -> None:
    """List each role's candidates, best first. The first that is installed is used."""
    home = Home.from_env()
    config = planned_config(home)
    rows = [
        {
            "role": role,
            "model": candidate.name,
            "state": _state(home, candidate),
            "size_mb": candidate.size_mb,
            "licence": candidate.licence,
        }
        for role in roles(config)
        for candidate in candidates(role, home, config)
    ]
    output.results(rows, f"{output.table(rows)}\nThey are kept in {home.models}.")


@app.command()
def pull(
    chosen: Annotated[list[str] | None, typer.Argument(metavar="[ROLE]...")] = None,
    missing: Annotated[bool, typer.Option("--missing", help="Fetch only what `up` would.")] = False,
    _: output.Json = False,
) -> None:
    """Try the better models again, and replace damaged files. They apply at the next start."""
    home = Home.from_env()
    if not missing and "llm" in (chosen or ["llm"]):
        measure_capacity(home, anew=True)
    config = planned_config(home)
    if unknown := [role for role in chosen or [] if role not in roles(config)]:
        known = ", ".join(roles(config))
        raise UserError(f"This home has no {unknown[0]} role. Name one of: {known}.")
    fetcher = new_fetcher(home, config)
    failed = False
    for role in chosen or roles(config):
        try:
            model = fetcher.ensure(role) if missing else fetcher.pull(role)
        except UserError as error:
            if role not in OPTIONAL_ROLES:
                raise
            output.note(str(error))
            failed = True
            continue
        fields = {"role": role, "model": model.name, "path": str(model.weights)}
        output.result(fields, f"{role}: {model.name}")
    if failed:
        raise typer.Exit(1)


def planned_config(home: Home) -> Config:
    """Returns the config with the GPU plan applied, which decides the models to use."""
    config = load_config(home.config_file)
    return plan_this_machine(home, config).applied_to(config)


def new_fetcher(home: Home, config: Config) -> Fetcher:
    def prepare(model: store.Model, anew: bool) -> None:
        if (spec := SERVICES.get(model.candidate.role)) and spec.prepares_model:
            # Imported only here, so that no other command waits for an engine's libraries.
            loader = importlib.import_module(f"services.{spec.name}.loader")
            if problem := loader.prepare(home, config, model, output.note, anew=anew):
                output.note(problem)
            elif spec.name == BASE_VOICE_SERVICE:
                for voice in base_voices_in_use(home, config):
                    with suppress(UserError):  # the usual voice stands in for it
                        loader.prepare(home, config, model, output.note, anew=False, voice=voice)

    return Fetcher(home, config, output, prepare)


def _state(home: Home, candidate: Candidate) -> str:
    try:
        if store.find(home, candidate):
            return "installed"
    except store.ModelDamaged:
        return "damaged"
    return "refused" if store.refusal_file(home, candidate).exists() else "not fetched"
