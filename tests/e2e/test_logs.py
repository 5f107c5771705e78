"""The peers' logs through the command line. The readers' own cases are in the unit tests."""

import json
import re
from pathlib import Path

import pytest

from launch import ROOT, Fabmark
from link_results import save_links

LOGS = ROOT / "tests/fixtures/logs"


@pytest.fixture
def show():
    return lambda *arguments, **how: Fabmark("openmpi")("show", *arguments, **how)


def test_standard_input_takes_a_log_and_hints(show):
    rows = show("-", "--ranks", "8", "--format", "csv", stdin=(LOGS / "omb.txt").read_text()).expect(0).rows
    row = next(row for row in rows if row["benchmark"] == "allgather")
    assert (row["ranks"], row["bytes"], row["time_us"], row["time_rank_mean_us"]) == ("8", "524288", "", "60")
    show("-", "-", stdin="x").expect(2).says_once("named twice")


def test_logs_saved_as_json_read_back(show):
    saved = show("--format", "json", *sorted(LOGS.iterdir())).expect(0)
    Path("all.json").write_text(saved.out)
    assert show("--format", "json", "all.json").expect(0).json == saved.json
    assert "== all.json, launch 4 of 4 ==" in show("all.json").out


def test_a_cut_off_log_gives_what_it_has_and_says_so(show):
    whole = (LOGS / "imb.txt").read_text()
    Path("cut.txt").write_text(whole[: whole.index("0000.00")])
    outcome = show("cut.txt", "--format", "csv").expect(1).says_once("line 20", "breaks off")
    assert [row["bytes"] for row in outcome.rows] == ["0", "8"]


def test_unusable_files_are_named(show):
    Path("failed.txt").write_text("# OSU MPI Latency Test v7.4\n# Size Latency (us)\n")
    show("failed.txt").expect(2).says_once("failed.txt", "line 2", "no rows")
    with Path("huge.txt").open("wb") as huge:
        huge.truncate(1 << 30)
    show("huge.txt").expect(2).says_once("huge.txt", "limit of 512 MiB")


def test_control_characters_in_a_host_name_reach_no_output(any_fabmark):
    unsafe = "\x1b\x9b\u202e"
    log = re.sub(r"(Pid +\d+ on +)", rf"\1{unsafe}", (LOGS / "nccl.txt").read_text())
    assert unsafe in log
    Path("nccl.txt").write_text(log)
    save_links("links.json", hosts=4, peers=3, slow_sender=1, prefix=unsafe)
    for file in "nccl.txt", "links.json":
        texts = []
        for command in ["show", file], ["explain", file], ["compare", file, "--vs", file]:
            outcomes = [any_fabmark(*command, "--format", name) for name in ("table", "csv", "json")]
            texts += [outcome.out + outcome.err for outcome in outcomes]
        any_fabmark("report", file, "-o", "page.html").expect(0)
        assert not set(unsafe) & set("".join(texts) + Path("page.html").read_text())
        assert "???" in texts[0]
        assert unsafe in json.dumps(any_fabmark("show", file, "--format", "json").json).encode().decode(
            "unicode_escape"
        )
