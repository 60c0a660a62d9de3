"""The turn as a pure state machine: events and a clock in, commands out, no I/O."""
