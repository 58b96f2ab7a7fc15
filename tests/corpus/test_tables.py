"""CSV and TSV as spreadsheets and scripts save them. The ids are tiktoken's."""

import csv
import io
import random

import pytest

import isotok
from helpers.documents import TEXTS, as_parquet, as_table

PUNCTUATED = [*TEXTS, "a;b;c;d", "a\tb|c", "text", " padded "]
TITLES = {
    "none": "",
    "plain": "My report, 2024; final\n",
    "as wide as the table, with a gap": "Report,2024\n\n",
    "padded, with a gap": "Report,\n,\n",
    "the field's name": "Text\n\n",
    "comments": "# Exported, today\n# Source: a,b\n",
    "details": "Exported:,2024-01-31\n",
    "Excel's line": "sep=,\n",
}


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_the_header_shows_the_layout(read, ids, delimiter, title):
    above = TITLES[title] if title == "plain" else TITLES[title].replace(",", delimiter)
    table = as_table(PUNCTUATED, delimiter).replace(b"text", b"Text ", 1)
    for name in ("a.csv", "a.tsv"):
        assert read(name, above.encode() + table) == ids(PUNCTUATED)


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        (as_table(TEXTS).replace(b"\n", b"\r"), {}, TEXTS),
        (as_table(TEXTS[::2]).replace(b"\n", b"\r\r\n"), {}, TEXTS[::2]),
        (b'id, text\n1, a\n2, "b, c"\n', {}, ["a", "b, c"]),
        (b"id,text\n1, a\n", {}, [" a"]),
        (b"Text,text\na,b\n", {}, ["b"]),
        (b"Group,,Other,\nid,text,a,b\n1,x,2,3\n", {}, ["x"]),
        (b"Captions\n\ntext\na;b\n", {}, ["a;b"]),
        (b"Our captions\nTEXT\na\n", {}, ["a"]),
        (b'text\na\n""\n\n  \n" "\nb\n', {}, ["a", "", " ", "b"]),
        (b'id,text\n1,\n,\n"",""\n""\n', {}, ["", ""]),
        (b"text\na, b\n", {"delimiter": ";"}, ["a, b"]),
        (b"1;a, b\n2;c, d\n", {"delimiter": ";", "field": "2"}, ["a, b", "c, d"]),
        (b"sep=;\n1;a\n", {"field": "2"}, ["a"]),
        ("id§text\n1§a\n".encode(), {"delimiter": "§"}, ["a"]),
        (b'id text\n1 "a b"\n', {"delimiter": " "}, ["a b"]),
        (b'id\ttext\n1\t"a\n2\tb"\n', {"delimiter": "\t"}, ["a\n2\tb"]),
        (b"\n,,\n", {}, []),
    ],
)
def test_other_ways_to_save_a_table(read, ids, content, options, texts):
    assert read("a.csv", content, **options) == ids(texts)


@pytest.mark.parametrize(
    "content",
    [
        b"id,kind,body\n1,image,a\n2,text,b\n3,image,c\n",
        b",kind,body\nx,text,a\ny,image,b\n",
        b",kind\nx,text\ny,image\n",
        b"kind,body\nx,text,a\ny,image,b\n",
        b"kind\ntext\nimage\n",
        b"id,kind\n\nx,text\n\ny,image\n",
        b"id;body\n1;a, text, b\n2;c\n",
        b'id,body\n1,"a\n\ntext\n"\n',
    ],
)
def test_a_cell_of_the_data_is_not_taken_for_the_header(read, content):
    with pytest.raises(isotok.InputError, match=r"--field can name one of .*'(body|kind)'"):
        read("a.csv", content)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"Title\nid;body\n1;a\n", {}, "no column 'text'; --field can name one of 'id', 'body'"),
        (b"Text,TEXT\na,b\n", {}, "several columns are named 'text': 'Text', 'TEXT'"),
        (b"id:text\n1:a\n", {}, "one of 'id:text'.*add --delimiter"),
        (b"text\na, b\n", {}, "line 2: .*2 cells.*add --delimiter"),
        (b"1;a\n2;b\n", {"field": "1"}, "add --delimiter ';'"),
        (b"1,a\n", {"field": "3"}, "no column 3.*first row has 2"),
        (b"Title\n\nid,text\n1,a\n2\n", {}, "line 5: this row has 1 cell,"),
        (b"```csv\ntext\na\n```\n", {}, "Markdown code fence"),
        (b"id,text\n1,a\rb\n", {}, "line 2: a lone CR"),
        (b"text\na\n", {"delimiter": ";;"}, "one character"),
    ],
)
def test_the_message_names_the_cause(read, content, options, message):
    with pytest.raises(isotok.InputError, match=message):
        read("a.csv", content, **options)


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_stray_quotes_do_not_merge_rows(read, ids, skipped, name):
    content = b'id\ttext\n1\t"Open\n2\tbetween\n\n3\tshut"\n4\tlast\n'
    with pytest.raises(isotok.InputError, match=r"line 2: a quote joins 4 lines.*--raw"):
        read(name, content)
    assert read(name, content, raw=True) == ids(['"Open', "between", 'shut"', "last"])
    assert read(name, content, skip_bad=True) == ids(["last"])
    assert [entry["line"] for entry in skipped()] == [2]
    with pytest.raises(isotok.InputError, match=r"line 2: this row of 2 lines has 1 cell.*--raw"):
        read(name, b'text\tid\n"Open\nshut"\n')


def test_whatever_pythons_writer_saves_comes_back(read, ids):
    rng, parts = random.Random(0), [*',;|" ', "\n", "text", "Text", "é", "#", "a:"]
    for _ in range(150):
        names = ["text", "id", "url"][: rng.randint(1, 3)]
        rng.shuffle(names)
        rows = [["".join(rng.choices(parts, k=rng.randint(1, 4))) for _ in names] for _ in range(5)]
        rows = [row for row in rows if "".join(row).strip()]
        table, delimiter = io.StringIO(), rng.choice(",;|\t") if len(names) > 1 else ","
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(table, delimiter=delimiter, quoting=quoting).writerows([names, *rows])
        texts = [row[names.index("text")] for row in rows]
        assert read("a.csv", table.getvalue().encode()) == ids(texts), table.getvalue()


def test_a_name_in_another_case_in_other_formats(read, ids):
    assert read("a.parquet", as_parquet(TEXTS), field="TEXT") == ids(TEXTS)
    assert read("a.jsonl", b'{"Text": "a"}\n{"Text": "b", "text": "c"}\n') == ids("ac")
