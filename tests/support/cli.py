"""The `inglenook` command, called in this process."""

import io
import os
import subprocess
import threading
from concurrent.futures import Future
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

from inglenook import cli

_ONE_AT_A_TIME = threading.Lock()  # the environment and the streams are the whole process's


class _Stream(io.StringIO):
    encoding = "utf-8"


def call_cli(arguments, env=os.environ, typed=""):
    """What `subprocess.run` would return for it."""
    command, out, err = ["inglenook", *map(str, arguments)], _Stream(), _Stream()
    status = Future()

    def main():
        try:
            cli.main()
        except SystemExit as ending:
            status.set_result(ending.code or 0)
        except BaseException as error:
            status.set_exception(error)

    with (
        _ONE_AT_A_TIME,
        patch.dict(os.environ, dict(env), clear=True),
        patch.multiple("sys", argv=command, stdin=_Stream(typed)),
        patch.object(cli.output, "_as_json", False),
        patch("signal.signal"),  # this process's signals are pytest's
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        threading.Thread(target=main, daemon=True).start()  # it starts an event loop of its own
        return subprocess.CompletedProcess(command, status.result(), out.getvalue(), err.getvalue())
