"""WCAG 2 AA: 4.5 to 1 for text, and 3 to 1 for the parts that show a control's state."""

import re
from pathlib import Path

import pytest

import moorings.ui
from moorings.base.home import bundled
from moorings.sources.catalog.library import load_catalog
from moorings.ui.theme.palette import AVATARS, DARK, LIGHT, Tone, contrast, ink_on

GROUNDS = ("sidebar", "page", "surface", "hover")
WASHES = tuple(f"{tone}_wash" for tone in Tone)
TEXT = [
    *((ink, ground) for ink in ("text", "muted", "accent", "bad") for ground in GROUNDS),
    *((ink, wash) for ink in ("text", "muted") for wash in WASHES),
    *((str(tone), f"{tone}_wash") for tone in Tone),
    ("muted", "border"),  # a sidebar entry under the pointer
    ("on_accent", "accent"),
    ("on_accent", "accent_hover"),
]
CONTROLS = [
    *(("track", ground) for ground in ("surface", "page")),  # a switch, and a field's edge
    *(("accent", ground) for ground in (*GROUNDS, *WASHES)),  # the focus ring
    ("knob", "track"),
    ("on_accent", "accent"),
]


def test_the_ratio_matches_the_standard():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


@pytest.mark.parametrize("palette", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize(("pairs", "least"), [(TEXT, 4.5), (CONTROLS, 3)], ids=["text", "controls"])
def test_each_ink_can_be_read_on_its_ground(palette, pairs, least):
    ratios = {pair: contrast(*(getattr(palette, name) for name in pair)) for pair in pairs}
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < least} == {}


def test_initials_and_icons_can_be_read_on_their_avatars():
    assert [each for each in AVATARS if contrast(ink_on(each), each) < 4.5] == []
    brands = [entry.color for entry in load_catalog().entries if entry.color]
    assert [each for each in (*brands, "#ffe600") if contrast(ink_on(each), each) < 3] == []


def test_colours_are_named_only_in_the_palette():
    files = [*Path(moorings.ui.__file__).parent.rglob("*.py"), bundled("resources") / "style.qss"]
    literal = re.compile(r"#[0-9a-fA-F]{6}\b|\brgba?\(")
    named = [file.name for file in files if literal.search(file.read_text(encoding="utf-8"))]
    assert named == ["palette.py"]
