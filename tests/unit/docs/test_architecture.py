import re

from common.config.settings import Config
from common.config.types import ServiceSection
from tests.support.docs import assert_same, examples

PAGE = "docs/engineering/architecture.md"


def test_the_drawing_has_a_rectangle_for_every_service_and_no_other():
    [drawing] = [code for code in examples(PAGE, "mermaid") if code.startswith("flowchart")]
    drawn = re.findall(r"^ *\w+\[(\w+)\]$", drawing, re.MULTILINE)
    services = [name for name, section in Config() if isinstance(section, ServiceSection)]
    assert_same(PAGE, documented=drawn, real=services)
