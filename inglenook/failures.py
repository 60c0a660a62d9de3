"""Why another program failed, in words that fit inside a message."""

from subprocess import CompletedProcess

from common.runtime.errors import one_line


def cause_of(done: CompletedProcess[str], *, is_python: bool) -> str:
    """One that was killed or has crashed may have said nothing."""
    if not (said := done.stderr.strip()):
        code = done.returncode
        return f"killed by signal {-code}" if code < 0 else f"exit status {code}"
    return one_line(said.rpartition("\n")[2] if is_python else said)  # less the traceback
