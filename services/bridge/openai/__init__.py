"""The routes under `/v1`. The gateway checks each token and size, and relays them here."""
