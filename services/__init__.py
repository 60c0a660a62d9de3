"""One package a process, each run as `python -m services.NAME`."""

import common  # noqa: F401 - turns telemetry off before any engine is imported
