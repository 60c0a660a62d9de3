"""Explains in one line why a subprocess failed."""

from subprocess import CompletedProcess

from common.runtime.errors import one_line


def failure_cause(done: CompletedProcess[str], *, is_python: bool) -> str:
    """Returns its error output, or its signal or exit status if it printed nothing."""
    if not (said := done.stderr.strip()):
        code = done.returncode
        return f"killed by signal {-code}" if code < 0 else f"exit status {code}"
    return one_line(said.rpartition("\n")[2] if is_python else said)  # skip the traceback
