"""`inglenook eval record`, running."""

import json
import subprocess
from contextlib import contextmanager

from harness.stack import COMMAND


@contextmanager
def recorder(house, *arguments):
    command = [*COMMAND, "eval", "record", *arguments, "--json"]
    with subprocess.Popen(command, env=house.env, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
