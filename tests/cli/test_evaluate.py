from PIL import Image
from support import marksight, picture


def test_eval_reports_figures_a_plot_and_the_misses(tmp_path):
    picture("N12345").save(tmp_path / "a.jpg")
    picture("G-ABCD").save(tmp_path / "b.jpg")
    picture().save(tmp_path / "c.jpg")
    rows = "file,text,site\na.jpg,n12345,x\nb.jpg,G-WXYZ,y\nc.jpg,,y\ngone.jpg,N1,y\n"
    (tmp_path / "labels.csv").write_text(rows)
    done = marksight("eval", "labels.csv", "--by", "site", "--out", "report", cwd=tmp_path)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[1] == "all 3 50.0% (1/2) 50.0% (1/2) 50.0% (1/2) 0.0% (0/1)"
    assert lines[2].startswith("site=x 1 100.0% (1/1)")
    assert (done.returncode, "gone.jpg: cannot open" in done.stderr) == (1, True)
    assert (tmp_path / "report" / "misses.csv").read_text().splitlines()[1:] == [
        "b.jpg,G-WXYZ,G-ABCD,"
    ]
    for name in ("calibration.png", "misses.jpg"):
        assert Image.open(tmp_path / "report" / name).height > 300
