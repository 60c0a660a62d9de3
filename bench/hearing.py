"""Sends recordings to a running home, to see which become turns and how well they are heard.

    python -m bench.hearing [--live] FOLDER...

Each folder has a `manifest.jsonl` with a `file` on each line, and a `text` if it holds speech.
"""

import argparse
import asyncio
import json
from pathlib import Path

import jiwer

from common import protocol
from harness.speech import hear
from inglenook.cli.inputs import running_home
from inglenook.clients import local_client
from inglenook.eval.words import plain_words
from inglenook.wav import read_speech


async def measure(folder: Path, live: bool) -> dict[str, object]:
    lines = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    clips = [json.loads(line) for line in lines]
    heard = []
    async with local_client(running_home()) as client:
        for clip in clips:
            pcm = read_speech(folder / clip["file"], protocol.MAX_UTTERANCE_S)
            heard.append(await hear(client, pcm, live))
            print(json.dumps({"file": clip["file"], "heard": heard[-1]}), flush=True)
    figures: dict[str, object] = {
        "folder": folder.name,
        "clips": len(clips),
        "turns": sum(map(bool, heard)),
    }
    if all(clip.get("text") for clip in clips):
        said = [plain_words(clip["text"]) for clip in clips]
        figures["word_errors"] = round(jiwer.wer(said, list(map(plain_words, heard))), 3)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--live", action="store_true", help="in real time, and with no `done`")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print(json.dumps(asyncio.run(measure(folder, arguments.live))))


if __name__ == "__main__":
    main()
