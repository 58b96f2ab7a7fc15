"""What can be seen and touched: on a phone, in both colour schemes and from right to left."""

import re

import pytest

from helpers.demo_page import compare, drop, expect, failure, option, panel, press, switch_to, write

pytestmark = pytest.mark.slow

# WCAG 2's contrast for each visible text, after blending the backgrounds and opacities.
CONTRASTS = """() => {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const [colour, opacity] of layers) {
      Object.assign(pixel, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = Array.from(pixel.getImageData(0, 0, 1, 1).data, (byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const hasText = (node) => [...node.childNodes].some((one) => one.data?.trim());
  const texts = [...document.querySelectorAll("body *")].filter(hasText);
  return [...texts, document.querySelector("#input")].filter((node) => node.checkVisibility())
    .map((node) => {
      const styles = [];
      for (let at = node; at; at = at.parentElement) styles.unshift(getComputedStyle(at));
      const behind = styles.map((style) => [style.backgroundColor, 1]);
      const own = getComputedStyle(node, node.id === "input" ? "::placeholder" : null);
      const opacity = styles.reduce((product, style) => product * style.opacity, 1);
      const pair = [luminance(behind), luminance([...behind, [own.color, opacity]])];
      return [node.outerHTML, (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05)];
    });
}"""

# For each token with a badge, whether the badge is on the left of its text.
BADGES_ON_LEFT = """() => [...document.querySelectorAll(".token[data-split]")].map((token) => {
  const range = new Range();
  range.selectNodeContents(token);
  const [text, whole] = [range, token].map((one) => one.getBoundingClientRect());
  if (whole.width - text.width > 25) return "apart";
  return text.left - whole.left > whole.right - text.right;
})"""


def test_every_example_fits_a_phone_and_dark_is_dark(page, url):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(url)
    for mode in ["Encode", "Decode"]:
        page.get_by_label(mode).check()
        examples = page.locator("#examples button").all()
        assert examples
        for example in examples:
            example.click()
            expect(page.locator("[aria-busy=true]")).to_have_count(0)
            expect(page.locator(".token:visible").first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert all((int(part) < 128) == (scheme == "dark") for part in re.findall(r"\d+", colour))


def test_a_phone_shows_the_count_the_cut_and_a_refusal_while_one_types(page, url):
    # The keyboard leaves this much.
    page.set_viewport_size({"width": 375, "height": 340})
    page.goto(f"{url}#t=clip")
    box, glance = page.locator("#input"), page.locator("#glances p:visible")
    box.fill("cat " * 75 + "red dog")
    box.evaluate("box => box.scrollIntoView()")
    expect(glance).to_have_text("CLIP 77 tokens, 2 over the limit, from “red dog”")
    expect(glance).to_be_in_viewport(ratio=1)
    page.get_by_label("Decode").check()
    box.fill("320 cat")
    box.evaluate("box => box.scrollIntoView(false)")
    expect(glance).to_contain_text("“cat” is not an id")
    expect(glance).to_be_in_viewport(ratio=1)


def test_controls_on_a_phone_are_44_pixels_high(own, tmp_path):
    own.page.set_viewport_size({"width": 320, "height": 700})
    drop(own, *write(tmp_path, {"merges.txt": "a b"}))
    own.page.locator("#input").fill("word " * 8000)
    expect(own.get_by_role("button", name="Show more")).to_be_visible()
    expect(option(own, "Name")).to_be_visible()
    press(own.page, "Add a model")
    controls = own.page.locator(":is(button, select, summary, label:has(input)):visible")
    for mode in ["Encode", "Chat"]:
        switch_to(own.page, mode)
        assert min(controls.evaluate_all("all => all.map((one) => one.offsetHeight)")) >= 44
        assert own.page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_phone_starts_with_the_input_and_shows_the_cut(page, url):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto(f"{url}#t=clip&text={'lighthouse+' * 75}red+dog")
    expect(page.locator(".cut")).to_be_visible()
    expect(page.locator("#input")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Model on the hub")).to_be_hidden()
    # The token box is too low for this prompt, so it has to scroll by itself.
    assert page.locator(".tokens").evaluate("box => box.scrollHeight > box.clientHeight")
    page.locator(".inspector").evaluate("below => below.scrollIntoView(false)")
    expect(page.locator(".cut")).to_be_in_viewport(ratio=1)
    press(page, "Add a model")
    expect(page.get_by_label("Model on the hub")).to_be_in_viewport()


def test_each_tap_shows_its_details(browser, url):
    with browser.new_page(has_touch=True, viewport={"width": 375, "height": 700}) as page:
        page.goto(f"{url}#t=gpt2&text=Hello+world")
        taps = [(".token", 0), (".id", 1), (".id", 1), (".id", 0), (".token", 1), (".token", 1)]
        for part, place in taps:
            page.locator(part).nth(place).tap()
            expect(page.locator(".inspector")).to_contain_text(f"id {[15496, 995][place]}")


@pytest.mark.parametrize(
    "fragment",
    [
        "t=clip&text=العدد 3.14 تقريبا جدا",
        "t=gpt2&text=العدد 3.14 تقريبا جدا",
        "t=clip&text=המספר 3.14 בערך כאן",
    ],
)
def test_a_number_reads_from_left_to_right_in_any_script(page, url, fragment):
    page.goto(f"{url}#{fragment}")
    expect(page.locator(".tokens")).to_have_attribute("dir", "rtl")
    parts = page.locator(".token", has_text=re.compile(r"[\d.]")).all()
    parts.sort(key=lambda part: part.bounding_box()["x"])
    assert "".join(part.text_content() for part in parts).replace("·", "") == "3.14"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_a_contrast_of_4_5(own, tmp_path, scheme):
    tab = own.page
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.emulate_media(color_scheme=scheme)
    drop(own, *write(tmp_path, {"merges.txt": "a b"}))
    expect(own.locator(".count")).to_have_text("2")
    press(tab, "Prompt")
    compare(tab)
    drop(own, *write(tmp_path, {"config.json": "{}"}))
    expect(failure(tab)).to_be_visible()
    expect(tab.locator("[aria-busy=true]")).to_have_count(0)
    panel(tab, "CLIP").locator(".token").first.hover()
    contrasts = tab.evaluate(CONTRASTS)
    assert any('"blank"' in markup for markup, _ in contrasts)
    assert [(markup, ratio) for markup, ratio in contrasts if ratio < 4.5] == []


@pytest.mark.parametrize("around", ["", "and some more English words "])
def test_a_badge_follows_its_token_in_right_to_left_text(page, url, around):
    # GPT-2 splits each of the two Hebrew letters, and the wave.
    page.goto(f"{url}#t=gpt2&text={around}צף ok🌊 שלום שלום")
    expect(page.locator(".token").first).to_be_visible()
    assert page.evaluate(BADGES_ON_LEFT)[:3] == [True, True, False]
    lefts = [page.locator(".token", has_text=letter).bounding_box()["x"] for letter in "צף"]
    assert lefts[0] > lefts[1]
