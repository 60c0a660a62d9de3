import posixpath
import re

import pytest

from tests.support.docs import PAGES, ROOT, prose, spans

INDEXES = ["docs/guide/README.md", "docs/engineering/README.md"]


def targets(page):
    found = re.findall(r'\]\(([^)\s]+)\)|(?:src|href)="([^"]+)"', prose(page))
    return [link or source for link, source in found if "://" not in link + source]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {
        f"{slug}-{earlier}" if (earlier := slugs[:index].count(slug)) else slug
        for index, slug in enumerate(slugs)
    }


def resolves(page, target):
    path, _, anchor = target.partition("#")
    file = (ROOT / page).parent / path if path else ROOT / page
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_anchor_resolves(page):
    assert [target for target in targets(page) if not resolves(page, target)] == []


def files_linked_from(page):
    paths = (target.partition("#")[0] for target in targets(page))
    return {posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) for path in paths}


def test_the_readme_leads_to_every_page_of_the_docs_directly_or_through_an_index():
    linked = files_linked_from("README.md")
    assert [index for index in INDEXES if index not in linked] == []
    linked = linked.union(*map(files_linked_from, INDEXES))
    assert [page for page in PAGES if page.startswith("docs/") and page not in linked] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_source_file_that_is_named_exists(page, sources):
    named = [one for one in spans(prose(page)) if re.fullmatch(r"[\w/]+\.py", one)]
    ours = [one for one in named if not re.search("pets|tts_hum|counter", one)]  # the recipes'
    assert [one for one in ours if not any(path.endswith(f"/{one}") for path in sources)] == []


@pytest.fixture(scope="module")
def sources():
    folders = ("bench", "common", "deploy", "harness", "inglenook", "services", "tests")
    return [str(file) for folder in folders for file in (ROOT / folder).rglob("*.py")]
