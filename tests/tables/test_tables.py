import csv
import gzip
import io
import json
import zipfile
from datetime import date, time

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sip_bench.core.errors import InputError
from sip_bench.tables import delimited as grids
from sip_bench.tables import documents, files, limits
from sip_bench.tables.columns import Roles
from sip_bench.tables.files import File
from sip_bench.tables.reader import read_table

ROLES = Roles(input="input", expected="expected")
LAYOUT = ROLES.layout({})
ROWS = [["Café, or thé?", "007"], ['Say "hi"; go', "N/A"], ["Two\n  lines", "None"]]
RECORDS = [{"input": question, "expected": answer} for question, answer in ROWS]


def table(name, content):
    return read_table(File(name, content.encode() if isinstance(content, str) else content), LAYOUT)


def cells(name, content):
    found = table(name, content)
    return [[row.text(header) for header in found.headers] for row in found.rows]


def delimited(rows=ROWS, header=("input", "expected"), **dialect):
    sheet = io.StringIO()
    csv.writer(sheet, **dialect).writerows([header, *rows])
    return sheet.getvalue()


def workbook(styles=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, style in styles:
            sheet[cell].number_format = style
    book.save(data := io.BytesIO())
    return data.getvalue()


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def parquet(records, schema=None):
    pq.write_table(pa.Table.from_pylist(records, schema), data := io.BytesIO())
    return data.getvalue()


SAVED = {
    "clean.csv": delimited(),
    "byte-order-mark.csv": delimited().encode("utf-8-sig"),
    "utf-16.txt": delimited(delimiter="\t").encode("utf-16"),
    "windows-1252.csv": delimited().encode("cp1252"),
    "semicolons.csv": "sep=;\n" + delimited(delimiter=";"),
    "pipes.csv": delimited(delimiter="|"),
    "old-mac.csv": delimited().replace("\r\n", "\r"),
    "title.csv": "Our cases, by the team, 2026\n\n" + delimited(),
    "empty-rows.csv": delimited([[], ROWS[0], ["", ""], *ROWS[1:], []]),
    "header-case.csv": delimited(header=(" INPUT ", "Expected")),
    "trailing-separators.csv": delimited([[*row, ""] for row in ROWS], ("input", "expected", "")),
    "joined.csv": delimited(ROWS[:1]) + delimited(ROWS[1:]),
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"authors": [{"name": "A"}], "examples": RECORDS}),
    "by-column.json": json.dumps(
        {key: {n: record[key] for n, record in enumerate(RECORDS)} for key in RECORDS[0]}
    ),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "list.yaml": yaml.safe_dump(RECORDS, sort_keys=False).replace("'007'", "007"),
    "sheets.xlsx": workbook(
        About=[["Notes"], ["a"]], Cases=[["Title"], [], ["input", "expected"], *ROWS]
    ),
    "lines.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "columns.parquet": parquet([each | {"photo": {"bytes": b"\xff"}} for each in RECORDS]),
    "packed.zip": zipped({"__MACOSX/._a.csv": "\0" * 99, "b.csv": "x\n1", "a.csv": delimited()}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(name):
    assert cells(name, SAVED[name]) == ROWS


texts = (
    st.text(st.sampled_from("ab ,;|\t\n\"'\\é#{}:-中😀07"), min_size=1).map(str.strip).filter(bool)
)


@given(st.lists(st.lists(texts, min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t|"))
def test_every_format_gives_back_what_was_written(rows, separator):
    records = [{"input": question, "expected": answer} for question, answer in rows]
    assert cells("a.csv", delimited(rows, delimiter=separator).encode("utf-8-sig")) == rows
    assert cells("a.jsonl", "\n".join(map(json.dumps, records))) == rows
    assert cells("a.yaml", yaml.safe_dump(records, sort_keys=False)) == rows


PLAIN_ROWS = [[f"question {n}", f"answer {n}"] for n in range(5)]
PLAIN_RECORDS = [{"input": question, "expected": answer} for question, answer in PLAIN_ROWS]
A_ROW_TO_A_LINE = {
    "a.csv": delimited(PLAIN_ROWS, lineterminator="\n"),
    "a.tsv": delimited(PLAIN_ROWS, lineterminator="\n", delimiter="\t"),
    "a.jsonl": "".join(f"{json.dumps(record)}\n" for record in PLAIN_RECORDS),
    "a.json": "[\n" + ",\n".join(map(json.dumps, PLAIN_RECORDS)) + "\n]",
    "a.yaml": "".join(f"- {json.dumps(record)}\n" for record in PLAIN_RECORDS),
}


def rows_or_none(name, content):
    try:
        return [[row.text("input"), row.text("expected")] for row in table(name, content).rows]
    except InputError:
        return None


@settings(max_examples=300)
@given(
    st.sampled_from(list(A_ROW_TO_A_LINE)),
    st.integers(0, 4),
    st.integers(-3, 25),
    st.text(",;\t\n\"'\\#{}[]:-x\0", max_size=4),
    st.integers(0, 3),
)
def test_damage_to_one_row_is_refused_or_leaves_every_other_as_it_was(name, row, at, noise, lost):
    text = A_ROW_TO_A_LINE[name]
    line = next(line for line in text.splitlines() if f"question {row}" in line)
    at %= len(line) - lost
    found = rows_or_none(name, text.replace(line, line[:at] + noise + line[at + lost :]))
    before, after = PLAIN_ROWS[:row], PLAIN_ROWS[row + 1 :]
    assert found is None or (found[:row], found[len(found) - len(after) :]) == (before, after)


@given(st.sampled_from(list(SAVED)), st.integers(0, 10_000), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_never_crashes_and_one_with_a_checksum_is_never_misread(
    name, place, noise, cut
):
    data = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    place = 4 + place % (len(data) - 4)
    found = rows_or_none(name, data[:place] + noise + (b"" if cut else data[place + 4 :]))
    assert found in (None, ROWS) if name.endswith((".gz", ".xlsx")) else found != []


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Какой сегодня день?"),
        ("gb18030", "今天是星期几？请告诉我答案。"),
        ("cp932", "今日は何曜日ですか？"),
        ("cp949", "오늘은 무슨 요일입니까?"),
        ("cp1252", "Où est le café?"),
        ("cp1250", "Jak się nazywa stolica? Gdzie jest moje zamówienie? Proszę o pomoc."),
    ],
)
def test_an_encoding_other_than_unicodes_is_read_and_named(encoding, text):
    found = table("a.csv", f"input,expected\n{text},1".encode(encoding))
    assert found.rows[0].text("input") == text
    assert "a.csv is not UTF-8, and was read as" in found.notes[0]


def test_a_text_too_short_to_show_its_encoding_is_refused_until_that_is_named():
    text = "Perché la città è così bella quando piove?"
    data = f"input,expected\n{text},1".encode("cp1252")
    with pytest.raises(InputError, match="does not show which encoding it has"):
        table("a.csv", data)
    assert read_table(File("a.csv", data, "cp1252"), LAYOUT).rows[0].text("input") == text


STORY = "Какой сегодня день? Где мой заказ? " * 5 + "Помогите мне, пожалуйста."


@pytest.mark.parametrize("text", ["Why?", "Où?"])
def test_ascii_and_utf_8_need_no_note(text):
    assert table("a.csv", f"input\n{text}").notes == []


def test_a_named_encoding_takes_the_place_of_the_guess():
    data = "input\nJaký je dnes den? Čtvrtek".encode("cp1250")
    for file in (File("a.csv", data, "cp1250"), File("a.zip", zipped({"a.csv": data}), "cp1250")):
        found = read_table(file, LAYOUT)
        assert (found.rows[0].text("input")[-7:], found.notes) == ("Čtvrtek", [])
    for encoding, message in (("utf-8", "is not text in utf-8"), ("hex", 'no encoding "hex"')):
        with pytest.raises(InputError, match=message):
            File("a.csv", data, encoding).text()


@pytest.mark.parametrize(("encoding", "text"), [("cp1252", "café"), ("cp1251", STORY)])
def test_a_long_transcript_is_read_whole_and_an_accent_after_it_is_not_lost(encoding, text):
    rows = [["and so the story goes on " * 10_000 + "end", "a"], ["b", text]]
    assert cells("a.csv", delimited(rows).encode(encoding)) == rows


def test_a_spreadsheet_cell_is_read_as_it_is_shown():
    styles = [("A2", "000"), ("B2", "0%"), ("B4", "h:mm")]
    rows = [["input", "expected"], [7, 0.5], [date(2022, 12, 18), 0.1 + 0.2], [4.0, time(0, 45)]]
    assert cells("a.xlsx", workbook(styles, Cases=rows)) == [
        ["007", "50%"],
        ["2022-12-18", "0.3"],
        ["4", "0:45"],
    ]


def test_yaml_keeps_what_was_typed_and_follows_merges():
    text = "- &a {input: 12:30, expected: no}\n- {<<: *a, input: 1.10}"
    assert cells("a.yaml", text) == [["12:30", "no"], ["1.10", "no"]]


def test_a_value_that_is_also_a_known_name_is_not_taken_for_the_header():
    assert table("a.csv", "topic,style\ncats,dry\ninput,formal").headers == ["topic", "style"]


def test_a_second_sheet_that_fits_as_well_is_named():
    rows = [["input"], ["a"]]
    [note] = table("a.xlsx", workbook(Train=rows, Test=rows)).notes
    assert note == "Only a.xlsx (sheet Train) is read, and not a.xlsx (sheet Test)."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'input,expected\n"a\nb",c\n\nd,e,f', "Line 5 of a.csv has 3 fields; the header"),
        ("a.csv", 'input,expected\na,b\n"c,d\ne,f', "Line 3 of a.csv opens a quote"),
        ("a.csv", "input,input\na,b", 'has 2 columns named "input"'),
        ("a.csv", "input,expected\n", "holds no rows"),
        ("a.csv", "", "holds no rows"),
        ("a.csv", bytes(range(9)) * 20, "is not text"),
        ("a.xls", "x", "Save it as CSV"),
        ("a.xlsx", SAVED["sheets.xlsx"][:200], "damaged"),
        ("a.zip", zipped({"b.zip": zipped({})}), "packed twice"),
        ("a.zip", zipped({"b.csv.gz": gzip.compress(b"")}), "packed twice"),
        ("a.jsonl.gz", SAVED["lines.jsonl.gz"][:-9], "damaged"),
        ("a.parquet", SAVED["columns.parquet"][:-9], "damaged"),
        ("a.parquet", parquet([{"input": 1}] * 250_001), "250,000 rows"),
        ("a.jsonl", '{"input": "a"}\n{"input": }', "Line 2 of a.jsonl is not valid JSON"),
        ("a.jsonl", '{"input": "a"}\n\n5', 'Line 3 of a.jsonl is "5", not an object'),
        ("a.yaml", "- input: a\n  input: b", 'Line 2 of a.yaml repeats the key "input"'),
        ("a.yaml", "- input: a: b", "Line 1 of a.yaml is not valid YAML"),
        ("a.yaml", "&a [*a]", r"uses \*a before it is defined"),
        ("a.json", "[" * 100_000, "50 levels of nesting"),
        ("a.json", "[" * 51 + "]" * 51, "50 levels of nesting"),
        ("a.yaml", "- " * 100_000, "50 levels of nesting"),
        ("a.yaml", "[" * 100_000, "nesting"),
        ("a.csv", ",".join(f"c{n}" for n in range(1_001)) + "\na", "1,000 columns"),
        (
            "a.yaml",
            "- &a0 x\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "10,000,000 values",
        ),
    ],
    # Packed bytes hold the time, and each worker must give a test the same name.
    ids=lambda value: "bytes" if isinstance(value, bytes) else str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        table(name, content)


@pytest.mark.parametrize(
    "name", ["clean.csv", "list.json", "lines.jsonl", "list.yaml", "sheets.xlsx"]
)
def test_too_many_rows_are_refused(name, monkeypatch):
    for module in (documents, grids):
        monkeypatch.setattr(module, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="over the limit of 2 rows"):
        table(name, SAVED[name])


def test_a_zip_is_refused_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    with pytest.raises(InputError, match="1 MB when unpacked"):
        table("a.zip", zipped({"a.csv": "0" * 2**21}))


def test_a_gzip_file_is_unpacked_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_MB", 1)
    endless = gzip.compress(b"0" * 2**22)[:-9]  # its damaged end is never reached
    with pytest.raises(InputError, match="1 MB when unpacked"):
        File("a.csv.gz", endless)


@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int8(), pa.string())])
def test_parquet_is_refused_by_the_size_of_a_value_that_it_repeats(kind, monkeypatch):
    monkeypatch.setattr("sip_bench.tables.parquet.MAX_UNPACKED_MB", 1)
    with pytest.raises(InputError, match="1 MB when unpacked"):
        table("a.parquet", parquet([{"input": "a" * 2**16}] * 32, pa.schema({"input": kind})))
