"""A run destroys no earlier file, and reports output that it cannot write."""

import json
import signal
from pathlib import Path

import pytest

from launch import QUICK, ROOT, Job

SHORT_RUN = ("latency", "--no-probes", *QUICK)


def read_sizes(path):
    return [point["bytes"] for point in json.loads(Path(path).read_text())["points"] if "time_us" in point]


def list_files():
    return sorted(path.name for path in Path().iterdir())


def test_only_a_complete_run_replaces_a_result(any_fabmark):
    Path("r.json").touch()
    any_fabmark.run(*SHORT_RUN, "--sizes", "1", "-o", "r.json").expect(0)
    any_fabmark.run(*SHORT_RUN, "--sizes", "2", "-o", "r.json").expect(0).says_once("Saved r.json")
    assert (list_files(), read_sizes("r.json")) == (["r.json"], [2])

    earlier_text = Path("r.json").read_text()
    crash = f"signal recv 1 4096 4096 {signal.SIGSEGV:d}"
    outcome = any_fabmark.run(*SHORT_RUN, "--sizes", "8,4096", "-o", "r.json", fault=crash)
    outcome.says_once("Saved r.incomplete.json").says_once("r.json is unchanged")
    assert Path("r.json").read_text() == earlier_text
    assert read_sizes("r.incomplete.json") == [8]


@pytest.mark.parametrize("text", ["0 1\n1 0\n", "#!/bin/sh\ngrep '\"fabmark-result\"' *\n", '{"format": "other"}'])
def test_a_file_that_is_no_result_is_not_replaced(any_fabmark, text):
    Path("input").write_text(text)
    arguments = (*SHORT_RUN, "--sizes", "8", "-o", "input")
    for outcome in (any_fabmark("run", *arguments), any_fabmark.run(*arguments)):
        outcome.expect(2).says_once("input", "not a fabmark result")
    assert (list_files(), Path("input").read_text()) == (["input"], text)


def test_a_stored_version_1_result_is_a_valid_output_path(any_fabmark):
    Path("r.json").write_bytes(min((ROOT / "tests/fixtures").glob("result-v1*.json")).read_bytes())
    any_fabmark.run(*SHORT_RUN, "--sizes", "3", "-o", "r.json").expect(0)
    assert read_sizes("r.json") == [3]


def test_drop_in_programs_keep_each_others_results(any_fabmark):
    Path("osu_latency").symlink_to(any_fabmark.program)
    for size in (1, 2):
        words = ("./osu_latency", "-m", f"{size}:{size}", "-i", "10", "-x", "1")
        Job(any_fabmark.command(*words, env={"FABMARK_OUTPUT": "o.json"})).finish().expect(0)
    assert (read_sizes("o.json"), read_sizes("o-2.json")) == ([1], [2])


def test_a_write_error_on_standard_output_is_reported(fabmark):
    to_full_device = ("sh", "-c", 'exec "$@" >/dev/full', "sh", fabmark.program)
    for arguments in (("run", *SHORT_RUN, "--sizes", "8", "-o", "r.json"), ("--help",)):
        Job([*to_full_device, *arguments]).finish().expect(2).says_once("cannot write to standard output", "No space")
    assert read_sizes("r.json") == [8]
