from benchmarks import faults


def test_kills_and_freezes_under_load_lose_nothing_and_admit_nobody(models, tmp_path):
    """The server is killed amid enrolments and must start again; at the end SIGTERM must leave no process."""
    plan = ["kill actor", "freeze redis", "freeze actor", "kill server", "kill redis", "kill actor"]
    report = faults.run(plan, models, tmp_path)
    assert report.acknowledged and report.answers["impostor reject"]
    assert (report.lost, report.impostors_accepted, report.genuine_refused) == ([], 0, 0)
    assert (report.hangs, report.survivors) == (0, [])
