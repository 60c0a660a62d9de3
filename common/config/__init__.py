"""The settings: their schema, and reading, watching and writing `config.toml` and the persona."""
