import openpyxl

from gui_importer.files import home
from gui_importer.runs import Journal
from tests.cli.running import run


def test_with_no_display_the_demo_runs_in_the_terminal_and_is_fresh_each_time(monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    report = home() / "demo/report.xlsx"
    with monkeypatch.context() as earlier:
        earlier.setattr("gui_importer.samples.demo.BOOKS", 400)
        assert run("demo").status == 0
    result = run("demo")
    (entry,) = run("history", "--json").json
    counts = [entry[name] for name in ("read", "inserted", "updated", "unchanged", "failed", "corrected")]
    assert counts == [20_000, 19_808, 15, 135, 42, 27]
    assert (result.status, str(report) in result.out) == (0, True)
    with Journal() as journal:
        from_database = [row for row in journal.failed(entry["run"]) if row.failures[0].detail]
    assert len(from_database) == 21
    assert openpyxl.load_workbook(report)["Failed"].max_row == 43
