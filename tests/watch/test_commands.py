"""`marksight watch` and `marksight log`, as a user runs them."""

import csv
import io
import json
import re
import subprocess
import sys

import openpyxl
import pytest
from click.testing import CliRunner
from support import marksight
from watch.scenes import event

from marksight import MarksightError
from marksight.cli import app
from marksight.watch import MovementLog


def log_command(*arguments, **options):
    """In this process, as starting one for each would take most of the time."""
    return CliRunner().invoke(app, ["log", *map(str, arguments)], catch_exceptions=False, **options)


@pytest.fixture
def file(tmp_path):
    with MovementLog(tmp_path / "log.db") as log:
        log.configure(zone="America/New_York")
        log.add(event(direction="arrival", details={"weight": "=1+1"}), b"\xff\xd8jpeg")
        log.add(event("G-ABCD", 60, "west", details={"weight": "=1+1"}))
        log.add(event("N12AB", 40 * 86400, direction="departure"))
        log.add(event(None, 40 * 86400 + 5))
    return tmp_path / "log.db"


def test_a_recording_gives_json_lines_and_reading_it_again_adds_nothing(clip, tmp_path):
    (tmp_path / "fleet.csv").write_text(
        "reg,Owner,Operator,Based,MTOW kg\nN482MS,Jo Doe,Jo Doe,yes,1100\n"
    )
    options = "--format", "jsonl", "--log", tmp_path / "a.db", "--fleet", tmp_path / "fleet.csv"
    done = marksight(
        "watch", clip, *options, "--start", "2027-06-01T09:00", "--zone", "Asia/Tehran"
    )
    (line,) = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, line["text"], line["direction"]) == (0, "N482MS", "right")
    assert line["first_seen"].startswith("2027-06-01T05:30:0")
    assert line["details"] == {"based": "yes", "mtow kg": "1100"}
    (tmp_path / "copy.mp4").write_bytes(clip.read_bytes())
    (tmp_path / "broken.mp4").write_bytes(clip.read_bytes()[:3000])
    again = marksight(
        "watch", *(tmp_path / f"{n}.mp4" for n in ("broken", "absent", "copy")), *options
    )
    assert (again.returncode, again.stdout) == (1, "")
    for words in ("broken.mp4: not a video", "absent.mp4: no such", "in the log already: 1"):
        assert words in again.stderr
    assert b"Jo Doe" not in (tmp_path / "a.db").read_bytes()


def test_the_demo_ends_with_a_pass():
    assert re.search(r"G-MKST .* accepted +arrival +camera\n$", marksight("demo").stdout)


def test_sigterm_ends_watching_cleanly(tmp_path):
    (tmp_path / "stills").mkdir()
    (tmp_path / "site.toml").write_text('[[camera]]\nname = "east"\nsource = "stills"\n')
    command = [sys.executable, "-m", "marksight", "watch", tmp_path / "site.toml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"TIME")
        process.terminate()
        assert (process.wait(), b"Traceback" in process.stderr.read()) == (0, False)
    assert [file.name for file in tmp_path.glob("*.db*")] == ["movements.db"]


def test_csv_has_local_times_merged_cameras_and_no_formulas(file):
    first, *others = csv.DictReader(io.StringIO(log_command(file, "--format", "csv").stdout))
    assert (first["time"], first["cameras"]) == ("2027-01-02 07:00:00-05:00", "east, west")
    assert (first["direction"], first["weight"], len(others)) == ("arrival", "'=1+1", 2)


@pytest.mark.parametrize(
    ("options", "marks"),
    [
        (["--period", "2027-02"], ["N12AB", None]),
        (["--until", "2027-01-02"], ["G-ABCD"]),
        (["--since", "2027-01-03", "--search", "ab"], ["N12AB"]),
        (["--passes", "--mark", "gabcd"], ["G-ABCD"] * 2),
        (["--status", "unread"], [None]),
    ],
)
def test_filters(file, options, marks):
    lines = log_command("list", file, "--format", "jsonl", *options).stdout.splitlines()
    assert [json.loads(line)["mark"] for line in lines] == marks


def test_a_workbook_has_three_sheets_with_the_lists_columns_as_text(file, tmp_path):
    (tmp_path / "fleet.csv").write_text("reg,owner,based,weight,account\nG-ABCD,Jo,yes,=2+2,007\n")
    fleet = "--fleet", tmp_path / "fleet.csv", "--fleet-column", "Account"
    log_command(file, "--out", tmp_path / "a.xlsx", "--snapshots", tmp_path / "pictures", *fleet)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == ["Movements", "Totals", "Uncovered hours"]
    assert list(book["Totals"].values) == [
        ("month", "mark", "movements", "arrivals", "departures", "based", "weight", "account"),
        ("2027-01", "G-ABCD", 1, 1, 0, "yes", "=2+2", "007"),
        ("2027-02", "(to review)", 1, 0, 0, None, None, None),
        ("2027-02", "N12AB", 1, 0, 1, None, None, None),
    ]
    row = book["Movements"][2]
    assert book["Totals"]["G2"].data_type == "s" and row[0].value.hour == 7
    assert (tmp_path / "pictures" / row[-1].value).read_bytes() == b"\xff\xd8jpeg"


def test_backup_review_and_erase(file, tmp_path):
    with MovementLog(file) as live:
        live.add(late := event("D-EXYZ", 99))
        log_command("backup", file, tmp_path / "copy.db")
        with pytest.raises(MarksightError, match="exists already"):
            log_command("backup", file, file)
        log_command("review", file, late.id, "correct", "D-EXYS")
        assert log_command("erase", file, "G-ABCD", input="n\n").exit_code == 1
        assert "erased: 2" in log_command("erase", file, "G-ABCD", "--yes").stderr
        assert [e.text for e in live.events().items] == [None, "N12AB", "D-EXYS"]
    assert "D-EXYZ" in log_command(tmp_path / "copy.db").stdout


def test_a_missing_log_is_not_made(tmp_path):
    with pytest.raises(MarksightError, match="no such log"):
        log_command(tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())
