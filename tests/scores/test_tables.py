import csv
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visavis.datasets import read_dataset, read_manifest
from visavis.errors import BadInputError
from visavis.tables import read_table, write_table

CLEAN = "subject,sample,path,site\nada,one,a/1.jpg,north\nada,one,a/2.jpg,north\nzoë,two,a/3.jpg,south\n"
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "header case": CLEAN.replace("subject,sample,path,site", "Subject,SAMPLE,Path,Site"),
    "blank rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Door trial, March\n\n" + CLEAN,
    "comment": CLEAN + "# checked\n",
    "joined": CLEAN + CLEAN,
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "backslashes": CLEAN.replace("/", "\\"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
}


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "a").mkdir()
    for number in (1, 2, 3):
        (tmp_path / f"a/{number}.jpg").touch()
    return tmp_path / "people.csv"


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_manifest_reads_the_same_however_it_was_saved(manifest, form):
    manifest.write_bytes(SAVED_AS[form].encode())
    folder = manifest.parent / "a"
    assert [(s.subject, s.name, s.paths, s.labels) for s in read_manifest(manifest)] == [
        ("ada", "one", (folder / "1.jpg", folder / "2.jpg"), {"site": "north"}),
        ("zoë", "two", (folder / "3.jpg",), {"site": "south"}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no column subject, path"),
        (b"subject,file\nada,a/1.jpg\n", "no column path"),
        (b"subject,path\n", "no rows"),
        (b"subject,path,Path\n", "'path' appears twice"),
        (b"subject,path\nada,a/1.jpg\n\nbob\n", "line 4 has 1 cell "),
        (b"subject,path\nLovelace, Ada,a/1.jpg\n", "line 2 has 3 cells"),
        (b"subject,path\n,a/1.jpg\n", "line 2: the subject id is empty"),
        (b"subject,path\nada,\n", "line 2: the path is empty"),
        (b"subject,path\nada,a/9.jpg\n", "line 2: .*9.jpg' does not exist"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_manifest_names_the_file_and_cause(manifest, content, message):
    manifest.write_bytes(content)
    with pytest.raises(BadInputError, match=rf"people\.csv.*{message}"):
        read_manifest(manifest)


def test_a_folder_of_people_is_read_in_natural_order_without_stray_files(tmp_path):
    for name in ("p10/1.jpg", "p2/10.jpg", "p2/2", "p2/walk/0.png", "p2/.DS_Store", "p2/Thumbs.db", "README.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = [(sample.subject, sample.name) for sample in read_dataset(tmp_path)]
    assert found == [("p2", "2"), ("p2", "10.jpg"), ("p2", "walk"), ("p10", "1.jpg")]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.text("=+-@'\" \t\r\n,;#aé", max_size=6), min_size=1, max_size=4))
def test_written_text_is_no_formula_and_reads_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, ["id", "score"], [(text, -1.5) for text in texts])
    assert [(row["id"], row["score"]) for row in read_table(path, ["id"])] == [(text, "-1.5") for text in texts]
    with path.open(newline="", encoding="utf-8") as file:
        assert not any(row[0].startswith(tuple("=+-@\t\r")) for row in csv.reader(file))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.csv"
    write_table(path, ["a", "b"], [("x", float("nan"))])
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["a"], ([1 / n] for n in (1, 0)))
    assert path.read_text() == "a,b\nx,\n"
    assert list(tmp_path.iterdir()) == [path]
