"""The JSON routes behind the kiosk and the owner's page."""
