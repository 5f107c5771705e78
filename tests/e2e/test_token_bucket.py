"""Sustained rates through a token bucket. A busy machine can only lower a rate, so the upper bounds are tight."""

from pathlib import Path

import pytest

GIGABIT_MB_S = 119.5


@pytest.mark.parametrize("burst", ["32k", "1m"])
def test_bandwidth_does_not_ride_the_burst(fabmark, cluster, burst):
    cluster.limit("1gbit", burst=burst)
    launcher = cluster.launcher(fabmark.library, ["n1", "n2"])
    run = ("bandwidth", "bi-bandwidth", "--sizes", "2K,16K", "--budget", "50ms", "--no-probes")
    for row in fabmark.measure(*run, launcher=launcher):
        direction_count = 2 if row["benchmark"] == "bi-bandwidth" else 1
        assert float(row["bandwidth_mb_s"]) < 1.03 * direction_count * GIGABIT_MB_S


def test_a_single_operation_that_beats_the_link_is_no_peak_bandwidth(any_fabmark, cluster):
    cluster.limit("100mbit", burst="1m")
    launcher = cluster.launcher("mpich", ["n1", "n2"])
    any_fabmark.run("latency", "bcast", "--sizes", "1K,2K,4K", "-o", "result.json", launcher=launcher).expect(0)
    findings = any_fabmark("explain", "result.json", "--format", "json").json["findings"]
    (bucket,) = [finding for finding in findings if finding["id"] == "token-bucket"]
    assert bucket["sustained_mb_s"] == pytest.approx(GIGABIT_MB_S / 10, rel=0.1)
    assert bucket["severity"] == "warning"
    assert not any("peak" in finding["message"] for finding in findings)
    any_fabmark("report", "result.json", "-o", "report.html").expect(0)
    assert "Peak bandwidth" not in Path("report.html").read_text()
