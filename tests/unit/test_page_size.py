from services.gateway.web_files import WEB


def test_all_of_the_pages_are_under_300_kb():
    assert sum(file.stat().st_size for file in WEB.rglob("*") if file.is_file()) < 300_000
