"""The HTML report in Chromium."""

import shutil
from pathlib import Path

import pytest

from tests.formats.support import FIXTURES, PIPE, ROOT, installed, make_skill

DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 320, "height": 640}
PAPER = {"width": 700, "height": 1000}  # A4, within its margins
OUT_OF_VIEW = """[...document.querySelectorAll('main *')].filter(each => each.checkVisibility()
    && each.getBoundingClientRect().right > innerWidth).map(each => each.outerHTML.slice(0, 80))"""
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    )
    with playwright.sync_playwright() as driver:
        # No name resolves, so a fault in the page cannot reach a real host.
        yield driver.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def show(browser, cli):
    """Opens a command's page, which must then ask for nothing else and log nothing."""
    contexts, events = [], []

    def open_page(*words, scripts=True):
        context = browser.new_context(viewport=DESKTOP, offline=True, java_script_enabled=scripts)
        contexts.append(context)
        path = Path("page.html").absolute()
        cli(*words, "--format=html", "--output", path)
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert events == []


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2


def check_on_a_phone(page):
    page.set_viewport_size(PHONE)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.evaluate(OUT_OF_VIEW) == []


def check_in_print(page, folded):
    assert not folded.is_visible()
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    assert folded.is_visible()
    assert page.evaluate(OUT_OF_VIEW) == []
    page.emulate_media(media="screen")
    page.set_viewport_size(DESKTOP)


def check_accessibility(page):
    page.evaluate(installed("axe.min.js").read_text(encoding="utf-8"))
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        rules = {"runOnly": ["color-contrast"]} if scheme == "dark" else {}
        violations = page.evaluate("rules => axe.run({preload: false, ...rules})", rules)["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
    assert backgrounds == ["rgb(246, 247, 249)", "rgb(15, 19, 25)"]


def test_the_report_of_recorded_trials(show):
    skill = shutil.copytree(ROOT / "examples/release-notes", "release-notes")
    store = shutil.copytree(ROOT / "examples/recorded-trials", "store")
    model = ("--agent=inspect", "--model=ollama/smollm3", "--load=always", "--runs-trigger=1")
    page = show("report", skill, "--regrade", "--store", store, *model)

    row = page.locator(".intervals .estimate")
    assert row.inner_text().split("\n") == ["All 10 cases", "-7 (-48 to +37)"]
    axis = row.locator("svg").bounding_box()
    assert (centre(row.locator("circle")) - axis["x"]) / axis["width"] * 2 - 1 == pytest.approx(
        -0.07, abs=0.01
    )
    assert centre(page.locator(".cost .series-0 .mean")) > centre(page.locator(".cost .series-1 .mean"))
    assert page.get_by_role("row", name="How do I tag a release in git?").is_visible()
    assert page.get_by_text("cut off the answer in 3 trials").first.is_visible()

    check_in_print(page, page.get_by_text("Ctrl + K: Open context menu").first)

    case = page.locator("details", has=page.locator(".sides")).first
    case.locator("summary").focus()
    page.keyboard.press("Enter")
    left, right = case.locator(".sides > article").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert "### Added" in left.inner_text()
    assert "Ctrl + K: Open context menu" in right.inner_text()

    check_accessibility(page)
    check_on_a_phone(page)
    assert left.bounding_box()["x"] == right.bounding_box()["x"]


def test_a_batch_by_keyboard(show):
    page = show("audit", FIXTURES, "--ignore=PERM-004")
    skill = page.locator("main > details", has_text="good-skill")
    assert not skill.get_by_text("No critical finding").is_visible()
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "good-skill":
            break
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    skill.get_by_text("No critical finding").wait_for(timeout=10_000)

    check_on_a_phone(page)
    check_accessibility(page)


def test_a_large_batch_is_filtered_by_verdict_rule_and_name(show, hostile):
    for number in range(9):
        make_skill(f"clean-{number}")
    make_skill("excused", f"Run `{PIPE}`.", {".skilleval.yaml": "audit:\n  ignore: [SEC-004]\n"})
    make_skill("rooted", "Run sudo make install.")
    page = show("audit", "skills", "--jobs=1")
    names, folds = page.locator("tr[data-tags]:visible a"), page.locator("main > details:visible")
    assert (page.locator("script").count(), page.title()) == (1, "12 skills: Skill audit")
    check_in_print(page, page.get_by_text("Read (1)").last)

    page.get_by_label("Rule").select_option("PERM-004")
    assert (names.all_inner_texts(), folds.count()) == (["rooted"], 1)
    page.get_by_label("Rule").select_option("SEC-004")
    assert page.locator("output").inner_text() == "Showing 2 of 12"
    page.get_by_label("Verdict").select_option("pass")
    assert names.all_inner_texts() == ["excused"]
    page.locator(".answer a").first.click()
    assert names.count() == 12
    page.locator(".filter input").fill(" CLEAN-7")
    assert names.all_inner_texts() == ["clean-7"]
    page.locator(".filter input").fill("")
    check_on_a_phone(page)

    page = show("audit", "skills", "--jobs=1", scripts=False)
    assert page.locator("tr[data-tags]:visible").count() == 12
    assert not page.locator(".filter input").is_visible()


def test_a_hostile_skill_runs_nothing_and_breaks_no_layout(show, hostile):
    page = show("report", hostile, "--allow-critical")
    check_on_a_phone(page)
    assert page.title().endswith("Skill report")
    assert page.locator("script, img, a:not([href^='#'])").count() == 0
    assert "<script>document.title='owned'</script>" in page.locator(".sides").first.inner_text()
