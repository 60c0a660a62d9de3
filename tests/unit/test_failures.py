"""What the owner is told when a program that a command has run fails."""

import pytest

from common.config.settings import Config
from common.runtime.errors import UserError
from inglenook.voices.assets import save_rvc


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("kill -9 $$", "(killed by signal 9)"),
        ("exit 3", "(exit status 3)"),
        ("echo Unknown option: -P >&2; exit 2", "(Unknown option: -P)"),
        ("echo Traceback >&2; echo OSError: full >&2; exit 1", "(OSError: full)"),
        ("echo Loading; echo It is no voice.; exit 2", "It is no voice."),
    ],
)
def test_a_failed_check_of_an_rvc_model_names_its_cause(home, tmp_path, script, told):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o700)
    config = Config.model_validate({"tts_rvc": {"python": str(python)}})
    with pytest.raises(UserError) as failure:
        save_rvc(home, config, tmp_path, tmp_path / "mum.pth", None)
    assert told in str(failure.value)
