"""The code that timers, alarms and reminders (scheduled items) share."""
