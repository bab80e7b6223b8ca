"""Whole pages: tables, turned pages, and what stands beside a number."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from printed import lines, needs_shaping, table
from support import document, persian

from marksight import Reader, in_reading_order
from marksight.kinds.numbers import locating

ROWS = [
    ["1", "2,450,000", "37"],
    ["2", "86,300", "-425"],
    ["3", "7,000", "0"],
    ["4", "915,240", "68"],
    ["5", "-3,600", "120"],
]
CELLS = {
    (row, column): text.replace(",", "")
    for row, texts in enumerate(ROWS, 1)
    for column, text in enumerate(texts, 1)
}


@pytest.fixture(scope="module")
def farsi():
    return Reader("farsi")


def cells(marks):
    """A zero alone may be uncertain, as some fonts draw it like a small five."""
    return {(m.row, m.column): m.text for m in marks if m.status == "accepted" or m.text == "0"}


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"rules": "rows"},
        {"rules": "columns"},
        {"rules": None},
        {"rules": None, "shade": 200},
        {"shade": 60, "font": "DejaVuSans-Bold"},
        {"pad": 0.12, "width": 150},
        {"height": 13, "width": 90},
    ],
    ids=str,
)
def test_each_number_of_a_table_is_in_its_cell(farsi, style):
    result = farsi.result("", table(ROWS, **style))
    assert {(mark.row, mark.column): mark.text for mark in result.marks} == CELLS
    assert len(cells(result.marks)) >= len(CELLS) - 1
    assert [(t.number, t.rows, t.columns, t.unread) for t in result.tables] == [(1, 5, 3, ())]


def test_the_neuro_fuzzy_engine_reads_the_same_cells():
    rows = [["2345", "678"], ["5432", "876"], ["3456", "987"]]
    marks = Reader("farsi", "neurofuzzy").read(table(rows, pad=0.2))
    assert [mark.text for mark in in_reading_order(marks)] == [t for row in rows for t in row]
    assert {mark.table for mark in marks} == {1}


@pytest.mark.parametrize("angle", [1.5, -7, 14, 90, 180, 270, 100])
def test_a_turned_page_reads_as_an_upright_one(farsi, angle):
    page = table(ROWS)
    turned = page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=245)
    marks = in_reading_order(farsi.read(turned))
    assert cells(marks) == CELLS
    assert [mark.text for mark in marks] == list(CELLS.values())
    upright = in_reading_order(farsi.read(page))[1]
    corner = (np.array(upright.quad[0]) - np.divide(page.size, 2)) @ (1, 1j)
    expected = corner * np.exp(-1j * np.radians(angle)) + complex(*turned.size) / 2
    assert abs(complex(*marks[1].quad[0]) - expected) < 6


def test_a_dense_page_is_searched_to_its_end(farsi):
    amounts = np.random.default_rng(0).integers(100_000, 999_999, (30, 5)).tolist()
    page = Image.new("L", (1650, 2340), 245)
    page.paste(table([[f"{a:,}" for a in row] for row in amounts], None, 20, 160), (300, 600))
    marks = in_reading_order(farsi.read(page))
    assert [mark.text for mark in marks] == [str(amount) for row in amounts for amount in row]
    assert sum(mark.status == "accepted" for mark in marks) > 0.9 * len(marks)


def test_digits_join_in_a_row_of_boxes_but_not_in_a_table(farsi):
    digits = [list("2345"), list("5326"), list("7432")]
    marks = farsi.read(table(digits, width=46, pad=0.55))
    assert [mark.text for mark in in_reading_order(marks)] == list("234553267432")
    (mark,) = farsi.read(table([list("9765432100")], width=40, pad=0.45))
    assert (mark.text, mark.status, mark.table) == ("0012345679", "accepted", None)


def test_a_line_through_a_number_does_not_part_it(farsi):
    page = document(persian("23456789"), height=36)
    ImageDraw.Draw(page).line((157, 0, 157, 600), 170)
    assert [mark.text for mark in farsi.read(page)] == ["23456789"]


@needs_shaping
def test_cells_of_words_are_listed_as_unread(farsi):
    result = farsi.result("", table([["شرح", "مبلغ"], ["میز", "2,500"], ["کتاب", "430"]]))
    assert cells(result.marks) == {(2, 2): "2500", (3, 2): "430"}
    assert result.tables[0].unread == ((1, 1), (1, 2), (2, 1), (3, 1))


@needs_shaping
@pytest.mark.parametrize(("height", "font"), [(26, "DejaVuSans"), (44, "DejaVuSans-Bold")])
@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["• 47 دفتر", "• 630 مداد"], ["47", "630"]),
        (["پایان کار در سال 1387.", "شماره 264."], ["1387", "264"]),
        (["فصل سوم " + "." * 40 + " 73", "فصل دوم " + "." * 40 + " 246"], ["73", "246"]),
        (["مانده حساب -3,640,000 ریال", "2- خرید 56 دستگاه"], ["-3640000", "2", "56"]),
        (["ساعت 16:45 با 23% تخفیف"], ["16:45", "23"]),
    ],
    ids=["bullets", "full stops", "leaders", "dashes", "time and percent"],
)
def test_signs_beside_a_number_are_not_its_digits(farsi, texts, numbers, height, font):
    marks = in_reading_order(farsi.read(lines(*texts, height=height, font=font)))
    assert [mark.text for mark in marks if mark.confidence > 0.5] == numbers


@needs_shaping
@pytest.mark.parametrize(
    ("text", "numbers"),
    [("صفحه 326، 457 را ببینید", {"326", "457"}), ("بند 2 6 3 8 را ببینید", set("2638"))],
)
def test_neighbours_are_not_accepted_as_one_number(farsi, text, numbers):
    marks = farsi.read(lines(text, "مبلغ 23,450 ریال"))
    assert {"23450"} <= {m.text for m in marks if m.status == "accepted"} <= {"23450", *numbers}


@needs_shaping
def test_brackets_make_an_amount_uncertain_and_a_percentage_is_none():
    (mark,) = Reader("amount").read(lines("زیان (2,360,000) ریال", "سود 25% است"))
    assert (mark.text, mark.reason) == ("2360000", "unsure_sign")


def test_a_latin_letter_is_no_digit(farsi):
    marks = farsi.read(document("Serial A 2357", "Room A52"))
    assert {"2357"} <= {m.text for m in marks if m.status == "accepted"} <= {"2357", "52"}


def test_a_number_on_a_dotted_line_loses_no_zeros(farsi):
    page = document(("." * 60, (60, 103)), (persian("36000"), (300, 100)), persian("2345"))
    assert {"2345"} <= {m.text for m in farsi.read(page) if not m.doubt} <= {"2345", "36000"}


def test_the_result_says_when_part_of_a_page_was_not_searched(farsi, monkeypatch):
    assert farsi.result("", table(ROWS)).note is None
    assert "too small" in farsi.result("", table(ROWS * 4, None, height=5, width=50)).note
    monkeypatch.setattr(locating, "MAX_BOXES", 5)
    assert "not searched" in farsi.result("", table(ROWS)).note


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3), (40, 40)])
def test_odd_pictures_hold_nothing(farsi, size):
    noise = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    assert cells(farsi.read(noise)) == {}
    assert farsi.read(np.zeros(size, np.uint8)) == []


@needs_shaping
def test_the_dash_of_a_list_item_is_no_minus_however_far_its_words_stand(farsi):
    marks = farsi.read(lines("26-     خرید دستگاه برای کارخانه", "37-     فروش محصول در بازار"))
    assert {(m.text, m.status) for m in marks if m.confidence > 0.5} == {
        ("26", "accepted"),
        ("37", "accepted"),
    }
