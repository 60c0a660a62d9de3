"""The modules that are named in strings, which no import check follows."""

import sys
from importlib.util import find_spec
from pathlib import Path

from deploy.environments import ENVIRONMENTS, can_run_services


def test_a_python_with_inglenook_can_run_services(tmp_path):
    assert can_run_services(Path(sys.executable))
    assert not can_run_services(tmp_path / "python")


def test_each_engine_module_exists():
    engines = [engine for one in ENVIRONMENTS.values() for engine in one.imports]
    assert [engine for engine in engines if not find_spec(engine)] == []
