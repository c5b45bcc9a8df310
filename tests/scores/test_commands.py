import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from visavis.errors import BadInputError
from visavis.fusion.methods import METHODS
from visavis.tables import read_table, write_table
from visavis_services.cli.main import visavis
from visavis_services.demo.footage import orl_photos

COLUMNS = ["bio_ref_subject_id", "probe_subject_id", "probe_key", "score", "site"]
SITES = ("[red]<script>$x^$", "south")


def run(*arguments):
    result = CliRunner().invoke(visavis, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def evaluated(*arguments):
    return json.loads(run("evaluate", *arguments, "--json").stdout)


def matcher(path, seed, scale=1.0, drop=0):
    """30 people with 5 probes each, in an order of the file's own."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"={claim}", f"={person}", f"clip {take}", scale * rng.normal(2.0 * (claim == person)), SITES[person % 2])
        for claim, person, take in np.ndindex(30, 30, 5)
    ]
    write_table(path, COLUMNS, [rows[at] for at in rng.permutation(len(rows))[drop:]])
    return path


def test_fusing_joins_shuffled_files_with_gaps_and_a_distance(tmp_path):
    train = matcher(tmp_path / "a", 0), matcher(tmp_path / "b", 1, scale=-50)
    test = matcher(tmp_path / "c", 2), matcher(tmp_path / "d", 3, scale=-50, drop=7)
    result = run("fuse", "--train", *train, "--test", *test, "--output", tmp_path / "out.csv")
    assert "taken to give distances" in result.stderr
    assert "lacks 7 of the 4,500 trials" in result.stderr
    written, given = (read_table(path, COLUMNS[:4]) for path in (tmp_path / "out.csv", test[0]))
    assert list(written[0].cells) == COLUMNS[:4]
    assert [[row[name] for name in COLUMNS[:3]] for row in written] == [
        [row[name] for name in COLUMNS[:3]] for row in given
    ]
    alone = min(evaluated(test[0])["eer"], evaluated(test[1], "--distance")["eer"])
    assert evaluated(tmp_path / "out.csv")["eer"] < 0.7 * alone


def test_fusing_refuses_a_repeated_trial_and_lists_its_methods(tmp_path):
    good, bad = matcher(tmp_path / "a", 0), matcher(tmp_path / "b", 1)
    bad.write_text(bad.read_text() + bad.read_text().splitlines()[1])
    with pytest.raises(BadInputError, match=r"b lists the trial .* twice"):
        run("fuse", "--train", good, bad, "--test", good, good, "--output", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
    assert set(METHODS) <= set(re.findall(r"[a-z-]+", re.sub(r"-\s+", "-", run("fuse", "--help").stdout)))


def test_a_threshold_from_development_scores_is_in_the_files_own_units(tmp_path):
    up, down = matcher(tmp_path / "up", 0), matcher(tmp_path / "down", 0, scale=-1)
    similar = evaluated(up, "--dev", up, "--fmr", "0.02")["at_threshold"]
    distant = evaluated(down, "--dev", down, "--fmr", "0.02", "--distance")["at_threshold"]
    assert similar["fmr"]["count"] == 87  # 2% of 4,350
    assert distant == similar | {"threshold": -similar["threshold"]}


def test_reports_keep_names_as_text_and_need_no_other_file(tmp_path):
    files = matcher(tmp_path / "$a^$", 0), matcher(tmp_path / "<b>", 1)
    result = run("evaluate", *files, "--covariate", "Site", "--report", tmp_path / "report")
    assert SITES[0] in result.stdout
    assert "too few trials" in result.stdout
    page = (tmp_path / "report/index.html").read_text()
    assert "<script" not in page
    assert "Pearson correlation" in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 5
    groups = evaluated(files[0], "--covariate", "site")["groups"]
    assert [group["fnmr"]["trials"] for group in groups.values()] == [75, 75]


def test_the_decisions_in_score_output_count_undecided_as_a_miss(tmp_path):
    rows = [("a", "a", at, score, outcome) for at, (score, outcome) in enumerate([(9, "accept"), (None, "undecided")])]
    write_table(tmp_path / "s.csv", [*COLUMNS[:4], "outcome"], [*rows, ("b", "a", 0, -3, "reject")])
    misses = evaluated(tmp_path / "s.csv")["decisions"]["fnmr"]
    assert (misses["count"], misses["trials"], misses["value"]) == (1, 2, None)


def test_a_folder_of_people_is_evaluated_under_a_protocol(tmp_path):
    for person in range(1, 11):
        (folder := tmp_path / f"people/s{person}").mkdir(parents=True)
        for number, photo in enumerate(orl_photos(person)[:5]):
            Image.fromarray(photo).save(folder / f"{number}.png")
    found = evaluated(tmp_path / "people", "--protocol", "three-image", "--cropped", "--splits", 2)
    assert found["eer"] == pytest.approx(found["summaries"]["monotone"]["eer"]["values"][0])
    assert found["eer"] < 0.25
