"""What every process shares: messages, the bus, audio, config, models and logging."""

import os

# These libraries read the switches once, on import. Every package of ours imports this one first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
