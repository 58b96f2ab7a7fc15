"""A few documents, in each format that the corpus job reads."""

import bz2
import csv
import gzip
import io
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import zstandard

END = 50256
TEXTS = ["Hello world", 'a "b", c\nsecond line', "café 🙂", "<|endoftext|> stays text"]
PACKERS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "zst": zstandard.ZstdCompressor(write_checksum=True).compress,
    "bz2": bz2.compress,
}


def as_jsonl(texts):
    return "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in texts).encode()


def as_array(texts, indent=1):
    return json.dumps([{"id": 1, "text": text} for text in texts], indent=indent).encode() + b"\n"


def as_table(texts, delimiter=","):
    table = io.StringIO()
    rows = [("id", "text"), *enumerate(texts)]
    csv.writer(table, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return table.getvalue().encode()


def as_parquet(column, **options):
    file = io.BytesIO()
    pq.write_table(pa.table({"id": range(len(column)), "text": column}), file, **options)
    return file.getvalue()
