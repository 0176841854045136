"""Checks of how a page looks: axe in light and dark, and the width of a phone."""

from axe_playwright_python.sync_playwright import Axe

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 720}
AXE = Axe().axe_script
COLOURS_ONLY = {"runOnly": ["color-contrast", "link-in-text-block"]}

# Rows after the first few repeat them, and only cost time.
SERIOUS = """async (options) => {
  const scope = {exclude: ["tbody tr:nth-child(n+7)", "option:nth-child(n+7)"]};
  const {violations} = await axe.run(scope, {...options, resultTypes: ["violations"], preload: false});
  return violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => `${found.id}: ${found.nodes[0].html}`);
}"""
# Cards clip what sticks out of them, so the page's own scroll width would not tell.
STICKING_OUT = """() => [...document.querySelectorAll("body *:not(thead *, svg *, .unseen)")]
  .filter((element) => element.checkVisibility() && element.getBoundingClientRect().right > innerWidth)
  .map((element) => element.outerHTML.slice(0, 100))
  .concat(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [])"""


def overflow(page):
    return page.evaluate(STICKING_OUT)


def faults(page):
    page.wait_for_load_state()
    page.evaluate(AXE)
    found = page.evaluate(SERIOUS, {})
    page.emulate_media(color_scheme="dark")
    found += [f"in the dark, {fault}" for fault in page.evaluate(SERIOUS, COLOURS_ONLY)]
    page.set_viewport_size(PHONE)
    found += overflow(page)
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(DESKTOP)
    return found
