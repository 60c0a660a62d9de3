"""Runs the bundled LLM server with its usual settings, on a port that Pipecat can reach."""

import sys
import tempfile
from pathlib import Path

from services.llm.server import ServerSettings, serve_in_process

if __name__ == "__main__":
    serve_in_process(
        ServerSettings(
            Path(sys.argv[1]),
            "127.0.0.1",
            on_gpu=False,
            can_quantise_keys=True,
            saved_slots=Path(tempfile.gettempdir()),
            port=int(sys.argv[2]),
        )
    )
