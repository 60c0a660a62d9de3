"""How long the watchdog waits before it acts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timeouts:
    stopped_s: float = 2.0  # for a process that a signal has stopped
    frozen_s: float = 2.0  # for one with neither progress nor work
    silent_s: float = 5.0  # for one that is at work, but sends no heartbeat
    # llama.cpp answers only between batches, and a long prompt on a slow CPU is one batch.
    llm_silent_s: float = 120.0
    proven_s: float = 10.0  # of serving, which ends a crash loop
    quiet_s: float = 10.0  # before a worker is recycled: a follow-up question would have begun
