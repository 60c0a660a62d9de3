"""The `doctor` command, which runs the checks in `inglenook.doctor` in order."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from common.config.persona import load_persona
from common.config.reader import load_config
from common.config.settings import Config
from common.runtime.errors import UserError
from common.storage.home import Home
from deploy.gpu.plan import plan_this_machine
from deploy.startup import start
from deploy.supervisor.supervisord import Supervisord
from inglenook.cli import output
from inglenook.cli.lifecycle import stop_on_signals
from inglenook.cli.models import new_fetcher
from inglenook.doctor.finding import Finding

_REPORT = Path("inglenook-report.json")
_STARTING = "Starting Inglenook for the last checks. It is stopped again afterwards."


def doctor(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help=f"For --report. Default: {_REPORT}.")
    ] = None,
    report: Annotated[
        bool, typer.Option("--report", help="Also write a file for a bug report.")
    ] = False,
    _: output.Json = False,
) -> None:
    """Check the machine and the set-up, and take one spoken turn. Each failure names its fix."""
    from inglenook.doctor.report import write_report

    file = file or (_REPORT if report else None)
    if file and not report:
        raise UserError(f"To write a report there, run `inglenook doctor --report {file}`.")
    if file and (file.is_dir() or not file.parent.is_dir()):
        raise UserError(f"Cannot write {file}. Give --report a file in a folder that exists.")
    if file and file.exists() and file != _REPORT:
        raise UserError(f"{file} is already there. Give another name, or remove it.")
    doctor_run = _DoctorRun(Home.from_env())
    doctor_run.check_all()
    if file:
        write_report(file, doctor_run.home, doctor_run.config, doctor_run.findings)
        output.note(f"Wrote {file}. Read it before you share it.")
    if failures := doctor_run.count_failures():
        raise UserError(f"{failures} of the checks failed. Each says what to do.")


class _DoctorRun:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.config = Config()
        self.findings: list[Finding] = []

    def count_failures(self, *checks: str) -> int:
        failed = [one.check for one in self.findings if one.state == "failed"]
        return sum(not checks or check in checks for check in failed)

    def check_all(self) -> None:
        # Imported only here, so that no other command waits for their libraries.
        from inglenook.doctor import files, machine

        home, is_running = self.home, bool(Supervisord(self.home).process)
        self._record(self._read_config())
        self._record(machine.check_python(home, self.config))
        self._record(machine.check_disk(home))
        self._record(machine.check_memory(is_running=is_running))
        self._record(files.check_databases(home))
        if self.count_failures("config"):
            self._skip_turn("The rest needs the settings. Mend them first.")
            return
        plan = plan_this_machine(home, self.config)
        planned = plan.applied_to(self.config)
        self._record(machine.check_ports(home, planned))
        self._record(files.check_models(home, planned))
        self._record(machine.check_gpus(home, planned, plan))
        self._record(files.check_certificates(home, planned))
        if not is_running and self.count_failures("python", "disk", "data", "ports", "models"):
            self._skip_turn("It cannot start until those are mended.")
            return
        try:
            with ExitStack() as cleanup:
                if not is_running:
                    output.note(_STARTING)
                    stop_on_signals()
                    fetcher = new_fetcher(home, planned)
                    start(home, planned, plan, fetcher, lambda _: None, lambda _: None)
                    cleanup.callback(Supervisord(home).stop)
                asyncio.run(self._check_services(planned))
        except UserError as error:
            self._record([Finding("services", "failed", str(error))])

    def _read_config(self) -> Iterator[Finding]:
        try:
            self.config = load_config(self.home.config_file)
            load_persona(self.home.persona_file)
            yield Finding("config", "ok", "The settings can be read.")
        except UserError as error:
            yield Finding("config", "failed", str(error))

    async def _check_services(self, config: Config) -> None:
        from inglenook.doctor import live, llm

        home = self.home
        if "llm" in config.services or not config.is_a_host:
            await self._record_async(llm.check_llm(home, config))
        if config.is_a_host:
            self._skip_turn("This is a host. Run `doctor` on the box too.")
        else:
            self._record([await live.check_turn(home)])
        await self._record_async(live.check_services(home))

    def _skip_turn(self, why: str) -> None:
        self._record([Finding("turn", "skipped", why)])

    async def _record_async(self, findings: AsyncIterator[Finding]) -> None:
        async for finding in findings:
            self._record([finding])

    def _record(self, findings: Iterable[Finding]) -> None:
        for one in findings:
            self.findings.append(one)
            state = one.state.upper() if one.state == "failed" else one.state
            output.result(one._asdict(), f"{state:8}{one.check:14}{one.detail}")
