"""The tables of commands. Arguments have the names that `--help` gives them."""

import re

import typer

from inglenook.cli import app
from tests.support.docs import assert_same, rows, spans

PAGE = "docs/engineering/commands.md"


def commands(command, path=()):
    children = getattr(command, "commands", None)
    if children is None or command.invoke_without_command:
        yield " ".join(path), command
    for name, child in (children or {}).items():
        yield from commands(child, (*path, name))


COMMANDS = dict(commands(typer.main.get_command(app)))


def options(command):
    """By each of its spellings."""
    return {
        spelling: option
        for option in command.params
        if option.param_type_name == "option"
        for spelling in (*option.opts, *option.secondary_opts)
    }


def described(name, option, has_value):
    return f"`{name} {'/'.join([*option.opts, *option.secondary_opts])}{' VALUE' * has_value}`"


def real_parts():
    for name, command in COMMANDS.items():
        yield f"`{name}`"
        for one in command.params:
            if one.param_type_name == "argument":
                yield f"`{name} {(one.metavar or one.name).strip('[].').upper()}`"
            elif "--json" not in one.opts:  # the page says it once for all
                yield described(name, one, not one.is_flag)


def documented_parts(usage):
    name, rest = re.fullmatch(r"([a-z][\w-]*(?: [a-z][\w-]*)*)(.*)", usage).groups()
    yield f"`{name}`"
    known = options(COMMANDS[name]) if name in COMMANDS else {}
    for flag, value, word in re.findall(r"(--?[a-z][\w-]*)( [A-Z]\w*)?|(\w+)", rest):
        if flag in known:
            yield described(name, known[flag], bool(value))
        else:
            yield f"`{name} {flag or word}`"


def test_every_command_argument_and_flag_is_listed_and_no_other():
    usages = [usage for row in rows(PAGE, "Command") for usage in spans(row[0])]
    documented = [part for usage in usages for part in documented_parts(usage)]
    assert_same(PAGE, documented=documented, real=list(real_parts()))
