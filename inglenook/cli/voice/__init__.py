"""The `voice` commands. `install` is here, and the others are in this package's modules."""

from enum import StrEnum
from typing import Annotated

import typer

from common.config.writer import set_keys
from common.models.catalogue import roles
from common.registry import ENVIRONMENTS, SERVICES
from common.runtime.errors import UserError
from deploy import environments
from inglenook.cli import inputs, output
from inglenook.cli.models import new_fetcher, planned_config
from inglenook.cli.voice import create, manage

app = typer.Typer(help="The family's voices.", no_args_is_help=True, rich_markup_mode=None)


Extra = StrEnum("Extra", sorted(ENVIRONMENTS))  # type: ignore[misc]


@app.command()
def install(
    extra: Extra,
    fetch: Annotated[bool, typer.Option("--model/--no-model", help="Also fetch its model.")] = True,
    _: output.Json = False,
) -> None:
    """Build the environment of OmniVoice, of RVC, or of Kokoro and the VAD on torch."""
    home, _config = inputs.load_home()  # a mistake in it is named before the long wait
    environment, folder = ENVIRONMENTS[extra], environments.folder_of(home, extra)
    notice = f"Installing {extra} in {folder}. It is about 7 GB, and takes a few minutes."
    output.note(f"{notice} {environment.caveat}".strip())
    python = str(environments.build(home, extra))
    specs = [spec for spec in SERVICES.values() if spec.environment is environment]
    set_keys(home.config_file, {f"{spec.name}.python": python for spec in specs})
    (voice,) = (spec for spec in specs if spec.voice)
    config, role = planned_config(home), voice.torch_model or voice.name
    model = None
    if voice.name not in config.services:
        output.note(f'voice.chain leaves it out. Add "{extra}" to use it.')
    elif role not in roles(config):
        output.note("Kokoro has no card, so it stays on ONNX Runtime, which is quicker there.")
    elif fetch:
        try:
            model = new_fetcher(home, config).ensure(role).name
        except UserError as error:
            output.note(str(error))
    done = "`inglenook down` and `inglenook up` start it."
    if role in roles(config) and not model:
        done = f"It cannot speak until it has a model: see `inglenook models pull {role}`."
    output.result({"extra": extra, "python": python, "model": model}, f"Installed {extra}. {done}")


app.command("list")(manage.list_voices)
app.command()(create.add)
app.command()(create.design)
app.command()(manage.use)
app.command()(manage.test)
app.command()(manage.remove)
