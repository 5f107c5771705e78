"""Dips that are planted in a run, and measured again."""

import json
from pathlib import Path

from launch import QUICK

# Far longer than a time slice, so that a busy machine cannot hide it.
DIP = "delay recv 1 45000 70000 60000"
ASKED = [16 << 10, 32 << 10, 64 << 10, 128 << 10]


def test_a_planted_dip_is_narrowed_down_and_adds_no_rows(fabmark):
    rows = fabmark.measure("latency", "--sizes", "16K:128K", *QUICK, "-o", "dip.json", fault=DIP)
    assert [int(row["bytes"]) for row in rows] == ASKED

    findings = fabmark("explain", "dip.json", "--format", "json").json["findings"]
    dip = next(finding for finding in findings if finding["id"] == "dip")
    assert 32 << 10 <= dip["bytes"] < 45000 <= dip["next_bytes"] < 64 << 10
    assert (dip["cause"], dip["basis"]) == ("unknown", "measured")

    cells = fabmark("compare", "dip.json", "--vs", "dip.json", "--format", "json").json["cells"]
    assert [cell["bytes"] for cell in cells] == ASKED


def test_ranks_outside_the_pair_follow_the_second_look(any_fabmark):
    any_fabmark.measure("latency", "--sizes", "32K,64K", *QUICK, "-o", "dip.json", ranks=3, fault=DIP)
    finer = {point["bytes"] for point in json.loads(Path("dip.json").read_text())["finer_points"]}
    assert finer >= {32 << 10, 48 << 10, 64 << 10}


def test_a_run_records_its_caches(any_fabmark):
    caches = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/type")
    levels = sum(kind.read_text().strip() != "Instruction" and kind.with_name("size").exists() for kind in caches)
    result = any_fabmark.run("latency", "--sizes", "8", *QUICK, "--format", "json").expect(0).json
    sizes = result["circumstances"]["cache_bytes"]
    assert len(sizes) == levels
    assert all(4 << 10 <= size < 4 << 30 for size in sizes)
