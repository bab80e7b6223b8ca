import csv
import json

import pytest
from support import document, marksight, persian

from marksight import FormReader, TableError

FIELDS = """name,kind,left,top,right,bottom
holder,ir-national-id,0,0,1,0.16
date,ir-date,0,0.16,1,0.27
sum,amount,0,0.27,1,0.4
"""


def test_each_form_gives_one_row_with_its_gaps_named(tmp_path):
    (tmp_path / "fields.csv").write_text(FIELDS)
    forms = [
        document(*map(persian, ("0012345679", "1403/12/30", "2,500,000"))),
        document("0012345678", "", persian("700 ~ 800").replace("~", "     ")),
    ]
    forms[0].save(tmp_path / "stack.pdf", save_all=True, append_images=forms[1:])
    done = marksight("read", "stack.pdf", "--fields", "fields.csv", cwd=tmp_path)
    whole, poor = csv.DictReader(done.stdout.splitlines())
    assert [whole[name] for name in ("holder", "date", "sum", "missing")] == [
        "0012345679",
        "1403/12/30",
        "2500000",
        "",
    ]
    assert [poor[f"{name} status"] for name in ("holder", "date", "sum")] == [
        "invalid",
        "missing",
        "uncertain",
    ]
    assert (done.returncode, poor["missing"]) == (0, "date")
    assert "page 2: nothing found for date" in done.stderr

    done = marksight(
        "read", "stack.pdf", "--fields", "fields.csv", "--format", "jsonl", cwd=tmp_path
    )
    first = json.loads(done.stdout.splitlines()[0])
    assert first["fields"]["date"]["fields"] == {"gregorian": "2025-03-20"}


def test_a_form_of_two_pages_in_pixels(tmp_path):
    (tmp_path / "f.csv").write_text(
        "Loan form\n\nName;Kind;X;Y;Width;Height;Page\n"
        "front;Farsi;0;0;900;100;1\nback;farsi;0;0;100%;20,5%;2\n"
    )
    pages = [document(persian(text)) for text in ("234", "567", "892")]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    first, second = FormReader(tmp_path / "f.csv").read_many(tmp_path)
    assert [mark.text for mark in first.fields.values()] == ["234", "567"]
    assert (second.page, second.missing) == (3, ["back"])
    pages[0].save(tmp_path / "b.pdf")
    assert "in percent" in next(FormReader(tmp_path / "f.csv").read_many(tmp_path / "b.pdf")).error


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("holder,amount,0,0,1,1", "two fields are named 'holder'"),
        ("a,iban,0,0,1,1", "field 'a': unknown kind"),
        ("a,amount,0,0,wide,1", "'wide' is not a number"),
        ("a,amount,0.5,0,0.2,1", "empty"),
        ("a,amount,0.5,0,200,100", "mixes pixels and shares"),
        ("a,amount,0,0,0,5,1", "more cells than the header"),
    ],
)
def test_a_bad_field_is_named(tmp_path, row, cause):
    (tmp_path / "f.csv").write_text(FIELDS + row)
    with pytest.raises(TableError, match=cause):
        FormReader(tmp_path / "f.csv")
