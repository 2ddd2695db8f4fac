from lxml import html

from gui_importer.reports import page as page_report
from tests.cli.running import ITEM, load, text_file

MARKUP = "<script>alert(1)</script>"


def page_of(db, file):
    db.execute(ITEM)
    report = file.with_name("r.HTML")
    load(file, db, "--report", report)
    return html.fromstring(report.read_bytes())


def texts(elements):
    return [element.text_content() for element in elements]


def test_the_page_shows_counts_causes_failures_and_corrections(sqlite_db, tmp_path):
    page = page_of(sqlite_db, text_file(tmp_path / "a.csv", "code,qty", "茶 ,1", "b,-1", "c,x", "d,y"))
    assert texts(page.xpath("//dl[@class='tally']//dd")) == ["4", "1", "0", "0", "0", "3", "1"]
    assert texts(page.xpath("//*[@id='causes']//td[1]")) == ["2", "1"]
    assert texts(page.xpath("//*[@id='failed']//td[1]")) == ["3", "4", "5"]
    assert texts(page.xpath("//td[@class='bad']"))[-2:] == ["x", "y"]
    assert "CHECK" in page.xpath("//details")[0].text_content()
    assert texts(page.xpath("//del | //ins")) == ["茶 ", "茶"]


def test_the_user_s_text_stays_text_and_the_page_needs_nothing_else(sqlite_db, tmp_path):
    file = text_file(tmp_path / "<b>a.csv", f"code,qty,{MARKUP}", f"a,{MARKUP},\x01{{{{7*7}}}}", "<b>c ,1,x")
    page = page_of(sqlite_db, file)
    assert not page.xpath("//script | //b | //link | //*[@src or @href]")
    assert texts(page.xpath("//*[@id='failed']//td"))[2:] == ["a", MARKUP, "␁{{7*7}}"]


def test_a_long_list_says_that_it_is_cut_short(sqlite_db, tmp_path, monkeypatch):
    monkeypatch.setattr(page_report, "PAGE_ROWS", 2)
    page = page_of(sqlite_db, text_file(tmp_path / "a.csv", "code,qty", "a,x", "b,x", "c,x"))
    assert len(page.xpath("//*[@id='failed']/tbody/tr")) == 2
    assert "The first 2 of 3 rows" in page.text_content()
    assert texts(page.xpath("//*[@id='causes']//td[1]")) == ["3"]
