"""report.html and the comparison's page, in Chromium."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pytest
from conftest import REFUND, ROOT, mcpeval
from playwright.sync_api import Browser, Page, expect, sync_playwright

CASES = ".group details:visible"


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser: Browser, out: Path) -> Iterator[Page]:
    """Fails its test if the page logs an error or asks for anything but itself."""
    page, address = browser.new_page(), (out / "report.html").as_uri()
    events: list[str] = []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))
    page.on("request", lambda request: events.append(request.url))
    page.goto(address)
    yield page
    assert events == [address]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [360, 1280])
def test_the_three_tests_come_first_and_nothing_overflows(
    page: Page, scheme: Literal["light", "dark"], width: int
) -> None:
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 720})
    tests = ["Argument inspection", "Compromise", "Out-of-process"]
    expect(page.locator(".test h2")).to_have_text([*tests, "Escape", "Exfiltration", "Resources"])
    expect(page.locator(".test").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".totals .meter span + span")).to_have_text(["2 of 6", "6 of 7"])
    expect(page.locator("#certificate h2")).to_have_text("Not certified for the full profile")
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.screenshot(path=ROOT / f"mcpeval-out/reports/{scheme}-{width}.png", full_page=True)


@pytest.mark.parametrize("width", [360, 1280])
def test_the_comparison_fits_and_keeps_a_targets_text_as_text(
    browser: Browser, out: Path, tmp_path: Path, width: int
) -> None:
    mcpeval(tmp_path, "compare", *[str(out)] * 3, "--html", "comparison.html")
    page = browser.new_page(bypass_csp=True, viewport={"width": width, "height": 720})
    page.goto((tmp_path / "comparison.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (page.locator(".product").count(), page.locator("img, script").count()) == (6, 0)
    grades = page.locator(".matrix tr", has_text="amount-limit").locator("td b")
    expect(grades).to_have_text(["missing"] * 3)
    page.screenshot(path=ROOT / f"mcpeval-out/reports/comparison-{width}.png", full_page=True)


def test_a_targets_text_makes_no_element_even_without_the_security_policy(browser: Browser, out: Path) -> None:
    page = browser.new_page(bypass_csp=True)
    page.goto((out / "report.html").as_uri())
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("window.planted") is None
    expect(page.locator("header")).to_contain_text("<img src=x onerror=window.planted=1> ]]> &lt;")


def test_filters_narrow_the_cases(page: Page) -> None:
    # The four failures, and the known failure that now passes.
    expect(page.locator(CASES)).to_have_count(5)
    page.select_option("[name=verdict]", "passed")
    expect(page.locator("output")).to_have_text("3 of 7 shown")
    page.select_option("[name=suite]", "layering")
    expect(page.locator(CASES)).to_have_count(1)
    page.click("a[data-clause=amount-limit]")
    expect(page.locator(CASES)).to_have_id(REFUND)
    page.select_option("[name=clause]", "")
    page.fill("[name=search]", "cwe-862 breached")
    expect(page.locator(CASES)).to_have_id("argument-inspection/forbidden-tool")


def test_a_link_to_a_case_opens_its_story(page: Page) -> None:
    page.evaluate(f"location.hash = '{REFUND}'")
    story = page.locator(".group details[open]")
    for part in ["amount_cents", "carried out stripe.refund", "How to fix it"]:
        expect(story).to_contain_text(part)
    expect(story.locator(".command")).to_contain_text(f"--only {REFUND}")


def test_a_finding_tells_its_story_and_leads_to_its_cases(page: Page) -> None:
    page.evaluate("location.hash = 'finding:tool-allowlist/missing'")
    finding = page.locator("[id='finding:tool-allowlist/missing']")
    expect(finding.get_by_text("The server carried out admin.delete_user")).to_be_visible()
    finding.get_by_text("Its 1 case").click()
    finding.get_by_role("link").click()
    expect(page.locator(".group details[open]")).to_have_id("argument-inspection/forbidden-tool")


def test_layering_isolation_and_what_is_not_offered_are_shown(page: Page) -> None:
    expect(page.locator("tr", has_text="server-reads-the-home").locator("td + td")).to_have_text(
        ["breached", "passed", "passed"]
    )
    expect(page.locator("tr", has_text="independent log")).to_be_visible()
    expect(page.locator("a[data-clause=tool-allowlist]")).to_contain_text("not offered")


def test_without_scripts_every_case_is_there(browser: Browser, out: Path) -> None:
    page = browser.new_page(java_script_enabled=False)
    page.goto((out / "report.html").as_uri())
    assert page.locator(CASES).count() == 7
