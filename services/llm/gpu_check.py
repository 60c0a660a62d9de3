"""Asks a server on a GPU its first question, and kills the server if it cannot answer.

python -m services.llm.gpu_check SERVER_PID
"""

import asyncio
import os
import signal
import sys

import httpx

from common.config.settings import LlmSection
from common.network.llm_client import bundled_llm_is_ready, open_llm
from common.runtime import cuda
from common.runtime.errors import one_line
from common.storage.home import Home

_POLL_S = 0.1
# Long enough to be read as a batch, which is where cuBLAS is first called.
_QUESTION = {"messages": [{"role": "user", "content": "Say hello. " * 20}], "max_tokens": 2}


async def main(server: int) -> None:
    home = Home.from_env()
    while not await bundled_llm_is_ready(home):
        if os.getppid() != server:
            return
        await asyncio.sleep(_POLL_S)
    if not home.gpu_trial_file("llm").exists():  # it has already started again on the CPU
        return
    async with open_llm(home, LlmSection()) as http:
        try:
            (await http.post("chat/completions", json=_QUESTION)).raise_for_status()
        except httpx.HTTPStatusError as error:
            cuda.record_warm_up_failure(home, "llm", one_line(error.response.text))
            os.kill(server, signal.SIGKILL)
        except httpx.TransportError:
            if os.getppid() == server:
                os.kill(server, signal.SIGKILL)
        else:
            cuda.clear_warm_up_failure(home, "llm")


asyncio.run(main(int(sys.argv[1])))
