"""compare and ab as commands. The statistics are tested in tests/unit, and measured by bench/verdicts.py."""

import json
import shlex
import signal
import time
from pathlib import Path

import pytest

from launch import QUICK, Job

SIZES = ("--sizes", "1K:16K")


def command_line(fabmark, *arguments, **how):
    return shlex.join(fabmark.command(fabmark.program, "run", *arguments, **how))


def regions_of(outcome):
    return [(r["benchmark"], r["from_bytes"], r["to_bytes"], r["verdict"]) for r in outcome.json["regions"]]


@pytest.fixture
def before_and_after(any_fabmark):
    """A real result, and a copy whose three middle sizes take five times as long."""
    any_fabmark.run("latency", *SIZES, *QUICK, "-o", "real.json").expect(0)
    result = json.loads(Path("real.json").read_text())
    result["circumstances"]["reference"] = []
    for name, factor in ("old", 1), ("new", 5):
        for point in result["points"]:
            time_us = factor if 2048 <= point["bytes"] <= 8192 else 1
            point.update(time_us=time_us, time_low_us=time_us, time_high_us=time_us)
        result["circumstances"]["library"] = f"{name} \x1b[2J"
        Path(f"{name}.json").write_text(json.dumps(result))


@pytest.mark.usefixtures("before_and_after")
def test_compare_in_each_format(any_fabmark):
    table = any_fabmark("compare", "old.json", "--vs", "new.json").expect(1).out
    assert table.index("library: old") < table.index("5.0x slower from 2 KiB to 8 KiB; unchanged from 16 KiB")
    assert "\x1b" not in table
    data = any_fabmark("compare", "old.json", "--vs", "new.json", "--format", "json").expect(1)
    assert regions_of(data) == [("latency", 2048, 8192, "slower")]
    assert [(c["ranks"], c["bytes"], c["ratio"], c["verdict"]) for c in data.json["cells"][:2]] == [
        (2, 1024, 1, "same"),
        (2, 2048, 5, "slower"),
    ]
    rows = any_fabmark("compare", "new.json", "--vs", "old.json", "--format", "csv").expect(0).rows
    assert [row["verdict"] for row in rows] == ["same", "faster", "faster", "faster", "same"]
    any_fabmark("compare", "old.json", "--vs", "new.json", "--threshold", "500%").expect(0)


@pytest.mark.usefixtures("before_and_after")
def test_compare_refuses_what_it_cannot_use(any_fabmark):
    Path("other.json").write_text(Path("old.json").read_text().replace('"latency"', '"pingping"'))
    any_fabmark("compare", "old.json", "--vs", "other.json").expect(2).says_once("no point in common", "pingping")
    any_fabmark("compare", "old.json", "--vs", "other.json", "--between", "benchmark=latency,pingping").expect(0)
    any_fabmark("compare", "old.json", "new.json").expect(2).says_once("--vs")
    any_fabmark("compare", "old.json", "--between", "layer=mpi,nccl").expect(2).says_once("layer nccl")


@pytest.mark.usefixtures("before_and_after")
def test_an_incomplete_run_does_not_pass_a_gate(any_fabmark):
    Path("cut.json").write_text(Path("old.json").read_text().replace('"complete": true', '"complete": false'))
    assert "cut.json is incomplete" in any_fabmark("compare", "old.json", "--vs", "cut.json").expect(1).out


def save_sweep(name, time_us, point_count=4, **circumstances):
    points = [{"benchmark": "latency", "ranks": 2, "bytes": size, "time_us": time_us} for size in range(point_count)]
    header = {"format": "fabmark-result", "version": 1, "complete": True}
    Path(name).write_text(json.dumps(header | {"circumstances": circumstances, "points": points}))


def test_an_inconclusive_comparison_is_neither_a_pass_nor_a_regression(any_fabmark):
    save_sweep("old.json", 1)
    save_sweep("new.json", 1.3)
    comparison = any_fabmark("compare", "old.json", "--vs", "new.json", "--format", "json").expect(2).json
    assert comparison["outcome"] == "inconclusive"
    assert comparison["summary"].startswith("Inconclusive")


def test_memory_exhaustion_is_not_a_regression(any_fabmark):
    save_sweep("large.json", 1, point_count=100_000)
    # The data limit does not count shared libraries, whose size depends on the MPI library.
    limited = ["prlimit", f"--data={48 << 20}", any_fabmark.program]
    Job([*limited, "compare", "large.json", "--vs", "large.json"]).finish().expect(2).says_once("out of memory")


def test_between_compares_each_variant_with_the_layer_that_has_none(any_fabmark):
    save_sweep("a.json", 1)
    result = json.loads(Path("a.json").read_text()) | {"method": {"seed": 1}}
    result["points"] += [
        point | {"layer": "ucx", "variant": {"progress": progress}, "time_us": time_us}
        for progress, time_us in (("poll", 1), ("event", 8))
        for point in result["points"]
    ]
    Path("a.json").write_text(json.dumps(result))
    rows = any_fabmark("compare", "a.json", "--between", "layer=mpi,ucx", "--format", "csv").expect(1).rows
    assert {(row["variant"], row["verdict"]) for row in rows} == {
        ("progress=poll", "same"),
        ("progress=event", "slower"),
    }


def test_ab_withholds_secrets_from_every_output(any_fabmark):
    # Each launch copies a result, like one that an earlier version wrote, to the file after -o.
    for side in "ab":
        save_sweep(f"{side}.json", 1, settings={"MPICH_PW": f"hunter-{side}"}, command=["run", "--token", "hunter"])
    secrets = "UCX_AUTH_TOKEN=hunter1 SLURM_JWT='hunter2 hunter3'"
    a, b = (f"""{secrets} sh -c 'cp {side}.json "$2"' sh""" for side in "ab")
    outputs = [
        any_fabmark("ab", "--a", a, "--b", b, "-o", "ab.html").expect(0),
        any_fabmark("ab", "--a", a, "--b", b, "-o", "ab.svg", "--format", "json").expect(0),
        any_fabmark("ab", "--a", a, "--b", f"{secrets} sh -c 'echo rejected $SLURM_JWT; exit 3'").expect(2),
        any_fabmark("show", "a.json", "--format", "json").expect(0),
    ]
    for text in [*(o.out + o.err for o in outputs), Path("ab.html").read_text(), Path("ab.svg").read_text()]:
        assert "hunter" not in text
        assert "(withheld)" in text


def test_ab_finds_a_planted_delay_and_keeps_every_launch(any_fabmark):
    # The threshold is far above any noise, and the delay far above the threshold.
    healthy = command_line(any_fabmark, "gather", *SIZES, *QUICK)
    delayed = command_line(any_fabmark, "gather", *SIZES, *QUICK, fault="delay gather 1 2048 8192 5000")
    folder = Path("it's $HOME")
    outcome = any_fabmark(
        "ab", "--a", healthy, "--b", delayed, "--threshold", "2000%", "--folder", folder, "--format", "json"
    ).expect(1)
    assert regions_of(outcome) == [("gather", 2048, 8192, "slower")]
    assert len(list(folder.glob("a-*.json"))) == len(list(folder.glob("b-*.log"))) >= 5


def test_ab_reports_a_failed_launch_with_its_output(any_fabmark):
    good = command_line(any_fabmark, "bcast", *SIZES, *QUICK)
    any_fabmark("ab", "--a", good, "--b", good + " alreduce").expect(2).says_once("|", "allreduce")
    corrupt = command_line(any_fabmark, "bcast", *SIZES, *QUICK, fault="corrupt bcast 1 1024 1024 0")
    any_fabmark("ab", "--a", corrupt, "--b", good).expect(1).says_once("|", "error: wrong data")
    any_fabmark("ab", "--a", "true", "--b", "true").expect(2).says_once("left no result")


def test_ab_stops_when_its_time_is_spent(any_fabmark):
    line = command_line(any_fabmark, "barrier", *QUICK)
    outcome = any_fabmark("ab", "--a", line, "--b", line, "--max-time", "1ms").says_once("Kept 1 pair")
    assert "The --max-time of 0.001 s was spent" in outcome.out


def test_ab_ends_its_launch_when_interrupted(any_fabmark):
    line = "touch began; sleep 100; true"
    job = Job([any_fabmark.program, "ab", "--a", line, "--b", line])
    while len(job.pids()) < 3 or not Path("began").exists():
        time.sleep(0.01)
    job.process.send_signal(signal.SIGTERM)
    job.finish(timeout=20).expect(1).says_once("interrupted")
