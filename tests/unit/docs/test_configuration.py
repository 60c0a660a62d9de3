"""The table of keys. A default in code type is the value itself; one in words is an empty value."""

import json
import re
import tomllib
from typing import get_args

from common.config.settings import Config
from common.config.types import ServiceSection
from tests.support.docs import PAGES, assert_same, examples, rows, spans

PAGE = "docs/engineering/configuration.md"


def real_keys():
    found = {}
    for name, field in Config.model_fields.items():
        section, prefix = field.annotation, name
        if named := get_args(section):
            section, prefix = named[1], f"{name}.NAME"
        for key, setting in section.model_fields.items():
            is_shared = issubclass(section, ServiceSection) and key in ServiceSection.model_fields
            found.setdefault(f"{'SERVICE' if is_shared else prefix}.{key}", []).append(setting)
    return found


def documented_defaults():
    """A row gives one default for all of its keys, or one for each."""
    for keys_cell, defaults_cell, _ in rows(PAGE, "Key"):
        keys = spans(keys_cell)
        values = spans(re.match(r"(`[^`]+`(, )?)*", defaults_cell)[0]) or [None]
        yield from zip(keys, values * len(keys) if len(values) == 1 else values, strict=True)


def test_every_key_is_listed_once_and_no_other():
    keys = [key for key, _ in documented_defaults()]
    assert_same(PAGE, documented=keys, real=real_keys())
    assert [key for key in keys if keys.count(key) > 1] == []


def test_every_default_is_the_real_one():
    def as_toml(setting):
        is_empty = setting.is_required() or setting.default in ("", (), {})
        return None if is_empty else json.dumps(setting.default)

    real, documented = real_keys(), dict(documented_defaults())
    both = real.keys() & documented.keys()
    assert_same(
        PAGE,
        documented=[f"{key} = {documented[key]}" for key in both],
        real=[f"{key} = {as_toml(setting)}" for key in both for setting in real[key]],
    )


def test_every_example_is_a_config_that_loads():
    tables = [tomllib.loads(code) for page in PAGES for code in examples(page, "toml")]
    configs = [table for table in tables if "project" not in table]  # that is a pyproject.toml
    assert configs
    for table in configs:
        assert Config.model_validate(table).model_fields_set == table.keys()
