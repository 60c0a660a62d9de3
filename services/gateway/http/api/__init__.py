"""The JSON routes that the kiosk and the owner's page call."""
