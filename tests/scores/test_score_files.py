import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visavis.errors import BadInputError, VisavisError
from visavis.evaluation import score_files
from visavis.evaluation.score_files import Reading, read_scores

HEADER = "bio_ref_subject_id,probe_subject_id,probe_key,score\n"
CSV = HEADER + "a,a,a1,0.9\nb,a,a1,-0.25\nc,a,a1,\na,b,b1,0.125\nb,b,b1,0.75\nc,b,b1,0.5\n"
FOUR = "a a a1 0.9\nb a a1 -0.25\nc a a1 nan\na b b1 0.125\nb b b1 0.75\nc b b1 0.5\n"
TWO = "1 0.9\n-1 -0.25\n-1 nan\n-1 0.125\n1 0.75\n-1 0.5\n"
MATRIX = ",a,b,c\na,0.9,-0.25,\nb,0.125,0.75,0.5\n"
FORMS = {
    "csv": CSV,
    "bob's csv": CSV.replace("probe_key", "probe_template_id"),
    "spreadsheet": "\ufeffTrial 3\r\n\r\n"
    + CSV.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;\r\n"),
    "joined": CSV.replace("a,b,b1", HEADER + "a,b,b1"),
    "two columns": TWO,
    "two columns with a header": "Label\tScore\n" + TWO.replace(" ", "\t"),
    "two columns with decimal commas": TWO.replace(".", ","),
    "four columns": "# made by bob\n" + FOUR,
    "four columns of numbers": FOUR.replace("nan", "NAN").translate(str.maketrans("abc ", "123,")),
    "five columns": "".join(f"{line[0]} model{line[1:]}\n" for line in FOUR.splitlines()),
    "matrix": MATRIX,
    "matrix with a title": "Scores\nprobe" + MATRIX.replace(",", ";").replace(".", ","),
    "matrix of numbered people": MATRIX.translate(str.maketrans("abc", "123")),
}


@pytest.fixture(params=["row by row", "through pandas"])
def read(request, tmp_path, monkeypatch):
    if request.param == "through pandas":
        monkeypatch.setattr(score_files, "_LARGE_BYTES", 0)

    def read(text, **reading):
        (tmp_path / "s.txt").write_bytes(text.encode())
        return read_scores(tmp_path / "s.txt", Reading(**reading), read.warnings.append)

    read.warnings = []
    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_trials(read, form):
    trials = read(FORMS[form])
    np.testing.assert_array_equal(trials.scores, [0.9, -0.25, np.nan, 0.125, 0.75, 0.5])
    assert trials.genuine.tolist() == [True, False, False, False, True, False]


def test_ids_are_text_in_composed_form(read):
    trials = read(HEADER + "zoë,zoe\u0308,k,1\n007,7,k,2\nNA,NA,k,3\n'=x,=x,k,4\n#1,#1,k,5\n")
    assert trials.genuine.tolist() == [True, False, True, True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV + "a,b,0.3\n", "line 8 has 3 cells"),
        (CSV + "a,b,b2,0,3\n", "line 8 has 5 cells"),
        (FOUR + "a b 0.3\n", "line 7 has 3 cells"),
        ("a b 0.3\n" + FOUR, "line 1 has 3 cells"),
        (MATRIX + "c,0.1,0.2\n", "line 4 has 3 cells"),
        (CSV + "a,b,b2,high\n", "line 8: 'high' is not a finite score"),
        (CSV + "a,b,b2,inf\n", "line 8: 'inf' is not a finite score"),
        (CSV + 'a,b,b2,"1,234"\n', "line 8: '1,234' is not a finite score"),
        (CSV + ",b,b2,0.3\n", "line 8: the subject id is empty"),
        (TWO + "2 0.3\n", "line 7: '2' is not a label"),
        (CSV.replace("score", "value"), "no column score"),
        (HEADER, "no scores"),
        ("", "no scores in a known form"),
        ("1 0.5\n1 0.6\n-1 nan\n", "no impostor trial"),
        ("1 0.5\n-1 0.5\n", "is constant"),
    ],
)
def test_a_bad_file_is_named_with_its_line(read, text, message):
    with pytest.raises(BadInputError, match=rf"s\.txt.*{message}"):
        read(text).require_measurable()


def test_ids_that_look_like_mistakes_get_a_warning(read):
    read(CSV + "A,a,a2,0.8\n")
    read(",a,b\na,0.9,0.1\nb,0.2,0.8\nTotal,1.1,0.9\n")
    assert "'A' and 'a' count as two people" in read.warnings[0]
    assert "such as 'Total'" in read.warnings[1]


def test_minus_one_is_a_failure_only_where_it_cannot_be_a_score(read):
    marked = "1 0.9\n-1 0.2\n-1 -1\n"
    assert read(marked + "-1 -0.8\n").scores[2] == -1
    assert read(marked, missing=np.nan).scores[2] == -1
    assert np.isnan(read(marked, missing=0.2).scores[1])
    assert not read.warnings
    assert np.isnan(read(marked).scores[2])
    assert "--missing none" in read.warnings[0]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(list(FORMS.values())),
    st.integers(0, 200),
    st.integers(0, 4),
    st.text(',; \t\n\r"#-.1e\0', max_size=4),
)
def test_a_damaged_file_is_read_alike_by_both_parsers_or_refused(tmp_path_factory, text, at, cut, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes((text[: at % len(text)] + noise + text[at % len(text) + cut :]).encode())
    outcomes = []
    for size in (0, 1 << 20):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(score_files, "_LARGE_BYTES", size)
            try:
                trials = read_scores(path, warn=lambda _: None)
                outcomes.append(repr((trials.scores.tolist(), trials.genuine.tolist())))
            except VisavisError as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]
