"""How the tests are shared among processes."""

import gc

import pytest

# Each of these homes is costly to start, so it is started in one process only.
_SHARED_HOMES = {"e2e": ("_stack", "_house"), "component": ("_bridged",)}


def _group(item):
    level = item.path.parent.name
    homes = [name for name in _SHARED_HOMES.get(level, ()) if name in item.fixturenames]
    return f"{level}{homes[0]}" if homes else f"{level}_{item.path.stem}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def pytest_collection_finish():
    gc.freeze()  # or each full collection goes through every test and every library again
