import pytest
from support import lattice, persian

from marksight import Fleet, Reason, TableError
from marksight.decoding.resolver import Setting
from marksight.decoding.scorer import Scorer
from marksight.kinds import kind_named
from marksight.kinds.numbers.resolver import NumberResolver
from marksight.kinds.numbers.symbols import ALPHABET
from marksight.models.calibration import Calibration

QUAD = ((0, 0), (100, 0), (100, 10), (0, 10))


def resolved(*slots, kinds="farsi", setting=Setting.PAGE, fleet=None):
    slots = [
        persian(s) if isinstance(s, str) else {persian(k): p for k, p in s.items()} for s in slots
    ]
    resolver = NumberResolver(kinds.split(), Scorer(Calibration(), fleet), setting)
    return resolver.merge(resolver.marks([lattice(*slots, alphabet=ALPHABET + "~?")], QUAD, None))


def test_a_valid_number_keeps_its_zeros_and_is_accepted():
    (mark,) = resolved("~ 001-234567-9 :", kinds="ir-national-id")
    assert (mark.text, mark.printed) == ("0012345679", "۰۰۱-۲۳۴۵۶۷-۹")
    assert (mark.status, mark.valid, mark.repaired) == ("accepted", True, False)


def test_a_bad_check_digit_is_reported_as_printed():
    (mark,) = resolved("001234567", {"8": 0.97, "9": 0.03}, kinds="ir-national-id")
    assert (mark.text, mark.valid, mark.status) == ("0012345678", False, "uncertain")


def test_a_checksum_settles_a_close_call_and_says_so():
    (mark,) = resolved("001234567", {"8": 0.6, "9": 0.4}, kinds="ir-national-id")
    assert (mark.text, mark.repaired, mark.status) == ("0012345679", True, "uncertain")


def test_each_number_gets_the_kind_that_fits_it_and_its_own_box():
    marks = resolved("1403/01/02 ~ 09120000000 ~ 77", kinds="ir-legal-id ir-mobile ir-date")
    assert [(m.kind, m.text) for m in marks] == [
        ("ir-date", "1403/01/02"),
        ("ir-mobile", "09120000000"),
    ]
    assert marks[0].quad[1][0] <= marks[1].quad[0][0]
    assert resolved("09120000000", kinds="ir-legal-id") == []


def test_a_payment_id_is_checked_against_the_bill_beside_it():
    marks = {m.text: m for m in resolved("1234567800126 ~ 25040143", kinds="ir-bill")}
    assert marks["1234567800126"].fields == {"service": "power"}
    assert (marks["25040143"].valid, marks["25040143"].fields["amount"]) == (True, "250000")


@pytest.mark.parametrize(
    "line",
    [
        "123~567",
        "?234",
        "12/?",
        "~ 1~",
        "7",
        "1234-5678-9012-6456",
        "1250,000",
        "6.37993486",
        "1,250 000",
        "1, 250, 000",
        "1,25,000",
        "1,250,00",
        "12.500",
        "12,5",
        "1400 1401 1402 1403",
        "120 250 300",
        "15-06-02",
        "12-34-567",
        "~ 5 2 7 3 ~",
    ],
)
def test_fragments_and_look_alikes_are_not_accepted(line):
    assert {mark.status for mark in resolved(line)} == {"uncertain"}


def test_a_dot_is_a_zero_only_in_a_cell():
    assert all(mark.confidence < 0.5 for mark in resolved("~ 0 ~") + resolved("0"))
    (zero,) = resolved("0", setting=Setting.CELL)
    assert (zero.text, zero.confidence > 0.8) == ("0", True)


@pytest.mark.parametrize(
    ("line", "setting", "texts"),
    [
        ("~ -4,250,000 ~", Setting.PAGE, ["-4250000"]),
        ("~ 4,250,000- ~", Setting.PAGE, ["-4250000"]),
        ("~ -%12.5", Setting.PAGE, ["-12.5"]),
        ("-70", Setting.CELL, ["-70"]),
        ("70-", Setting.CROP, ["-70"]),
        ("~ -12", Setting.PAGE, ["12"]),  # an item of a list
        ("~ 2,500 -", Setting.PAGE, ["2500"]),  # a dash as a bullet
        ("12-15", Setting.PAGE, ["12", "15"]),
        ("1,200 - 1,500", Setting.PAGE, ["1200", "1500"]),
        ("-12-", Setting.PAGE, ["12"]),
        ("~-250", Setting.PAGE, ["250"]),
        ("-09120000000", Setting.CELL, ["09120000000"]),
        ("~ -25 ~", Setting.PAGE, ["25?"]),
        ("- 250", Setting.CELL, ["250?"]),
        ("(4,250)", Setting.CELL, ["4250?"]),
        ("~ (4,250) ~", Setting.PAGE, ["4250"]),
    ],
)
def test_a_dash_is_a_minus_only_where_it_can_be_nothing_else(line, setting, texts):
    marks = resolved(line, setting=setting)
    assert sorted(m.text + "?" * (m.reason is Reason.UNSURE_SIGN) for m in marks) == texts


def test_an_amount_is_no_time_or_percentage_and_may_be_negative_in_brackets():
    assert resolved("~ 14:30 ~ %25 ~", kinds="amount") == []
    time, share = resolved("1403/01/02 14:30"), resolved("~ 12.5% ~")
    assert sorted(mark.text for mark in time) == ["1403/01/02", "14:30"]
    assert [(m.text, m.printed, m.fields) for m in share] == [("12.5", "۱۲٫۵", {"unit": "%"})]
    (amount,) = resolved("~ (4,250,000) ~", kinds="amount")
    assert (amount.printed, amount.reason) == ("۴,۲۵۰,۰۰۰", Reason.UNSURE_SIGN)


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("12, 13 ~", ["12", "13"]),
        ("~ 305 ,214 ~", ["214", "305"]),
        ("0 0 1 2 3 4 5 6 7 9", ["0012345679"]),
        ("250 000", ["250000"]),
        ("7 09120000000", ["09120000000", "7"]),
        ("6152 1518 1108 5756", ["6152151811085756"]),
    ],
)
def test_plain_neighbours_and_known_groupings_are_read(line, texts):
    marks = resolved(line)
    assert (sorted(mark.text for mark in marks), marks[0].status) == (texts, "accepted")


@pytest.mark.parametrize(
    ("kind", "line"),
    [
        ("ir-bill", "123455"),
        ("ir-national-id", "1345678916"),
        ("ir-card", "1234567890123452"),
        ("amount", "1402/05"),
    ],
)
def test_a_check_passed_by_chance_is_doubted_on_a_page_but_not_in_its_field(kind, line):
    (on_page,), (in_field,) = (
        resolved(line, kinds=kind, setting=s) for s in (Setting.PAGE, Setting.FIELD)
    )
    assert (on_page.status, in_field.status) == ("uncertain", "accepted")


def test_asking_for_a_further_kind_loses_no_number():
    marks = resolved("09121234567 ~ 1500001", kinds="farsi ir-bill")
    assert [(m.kind, m.status) for m in marks] == [("farsi", "accepted")] * 2


def test_a_list_and_a_checksum_do_not_overrule_a_clear_reading():
    (mark,) = resolved(
        "001234567", {"8": 0.93, "9": 0.07}, kinds="ir-national-id", fleet=Fleet(["0012345679"])
    )
    assert mark.status == "uncertain"


def test_a_hidden_payment_id_stays_uncertain():
    marks = resolved("1234567800126 ~ 25040143?", kinds="ir-bill")
    assert [mark.status for mark in marks] == ["accepted", "uncertain"]


def test_a_list_that_lost_its_zeros_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id\n12345679\n4608968882\n")
    with pytest.raises(TableError, match="12345679 is no ir-national-id"):
        Fleet.load(tmp_path / "a.csv", [kind_named("ir-national-id")])
    assert "125" not in Fleet(["12.5"])


def test_a_crop_is_one_number_however_it_is_grouped():
    for line, text in (("0", "0"), ("12 34 5", "12345"), ("12-15", "1215"), ("5|0|0", "500")):
        (mark,) = resolved(line, setting=Setting.CROP)
        assert (mark.text, mark.status) == (text, "accepted")
    assert resolved("123 ~ 45", setting=Setting.CROP)[0].status == "uncertain"


def test_a_list_settles_a_close_call(tmp_path):
    file = tmp_path / "staff.csv"
    file.write_text("Staff\n\nrow;کد ملی;unit\n1;۰۰۱-۲۳۴۵۶۷-۹;sales\n2;0499370899;\n", "utf-8")
    fleet = Fleet.load(file, [kind_named("farsi")])
    (mark,) = resolved("001234567", {"8": 0.6, "9": 0.4}, fleet=fleet)
    assert (mark.text, mark.listed, mark.details) == (
        "0012345679",
        True,
        {"row": "1", "unit": "sales"},
    )
    with pytest.raises(TableError, match="no numbers of the kind ir-card"):
        Fleet.load(file, [kind_named("ir-card")])


def test_listed_plates_differ_by_their_letter():
    fleet = Fleet(["۸۱ و ۶۳۸ ۱۳"])
    assert ("81و63813" in fleet, "81د63813" in fleet) == (True, False)


def test_a_comma_that_has_lost_its_tail_still_parts_thousands():
    (mark,) = resolved("8", {".": 0.6, ",": 0.4}, "612,000,000")
    assert (mark.text, mark.status) == ("8612000000", "accepted")
    assert resolved("8,612,000.125")[0].text == "8612000.125"
    assert resolved("42.620,000")[0].status == "uncertain"


def test_latin_letters_before_a_year_are_no_persian_digits():
    line = lattice(persian("22") + ",1970:95", alphabet=ALPHABET + "~?")
    marks = NumberResolver(["farsi"], Scorer(Calibration())).marks([line], QUAD, None)
    assert [mark.text for mark in marks] == ["1970", "95"]
