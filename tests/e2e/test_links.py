"""`links` on hosts whose links are known. A busy machine can only slow a link, so figures are bounded above."""

import json
from itertools import permutations
from pathlib import Path

import pytest

from launch import QUICK, Fabmark
from link_results import save_links

HOSTS = ["n1", "n2", "n3", "n4"]
# MPICH 4.0 often hangs in MPI_Finalize on four hosts, which costs seconds.
OPEN_MPI = Fabmark("openmpi")


def scan(fabmark, cluster, *arguments, hosts=HOSTS, **how):
    return fabmark.run("links", "-o", "r.json", *arguments, launcher=cluster.launcher(fabmark.library, hosts), **how)


def slow_links(fabmark):
    findings = fabmark("explain", "r.json", "--format", "json").json["findings"]
    return [finding for finding in findings if finding["id"] == "slow-link"]


def saved_links():
    return json.loads(Path("r.json").read_text())["links"]


def test_a_host_that_sends_slowly_is_named_once(fabmark, cluster):
    cluster.limit("1gbit")
    cluster.limit("100mbit", "n3")
    outcome = scan(fabmark, cluster, "--format", "csv").expect(0).says_once("slow-link", "n3 sends slowly")
    (finding,) = slow_links(fabmark)
    assert (finding["from"], finding["host"], finding["direction"], finding["links"]) == ("n3", "n3", "sending", 3)
    rates = {row["variant"]: float(row["bandwidth_mb_s"]) for row in outcome.rows if row["bandwidth_mb_s"]}
    for sender, receiver in permutations(HOSTS, 2):
        assert rates[f"from={sender} to={receiver}"] < 1.1 * (11.96 if sender == "n3" else 119.5)
    assert rates["link=slowest"] == min(rates.values())


def test_whole_rounds_at_once_find_nothing_on_a_healthy_cluster(cluster):
    cluster.limit("1gbit")
    cluster.hide_shared_cores()
    outcome = scan(OPEN_MPI, cluster).expect(0)
    assert "12 links among 4 hosts" in outcome.out
    assert slow_links(OPEN_MPI) == []
    assert OPEN_MPI("show", "r.json").out.endswith(outcome.out)


def test_a_sample_beside_another_benchmark_with_several_ranks_a_host(cluster):
    hosts = ["n1", "n1", "n2", "n3", "n4"]
    outcome = scan(OPEN_MPI, cluster, "barrier", "--peers", "1", *QUICK, hosts=hosts).expect(0)
    assert "samples 1 of each host's 3 peers" in outcome.out
    assert "barrier (5 ranks) on 4 hosts" in outcome.out
    assert [sorted(link[end] for link in saved_links()) for end in ("from", "to")] == [[0, 1, 2, 3]] * 2


def test_a_host_that_answers_late(any_fabmark, cluster):
    cluster.limit("1gbit")
    scan(any_fabmark, cluster, hosts=HOSTS[:3], fault="delay recv 1 8 8 2000").expect(0)
    (finding,) = slow_links(any_fabmark)
    assert (finding["host"], finding["figure"]) == ("n2", "latency")


def test_wrong_data_names_the_pair(any_fabmark, cluster):
    outcome = scan(any_fabmark, cluster, hosts=HOSTS[:2], fault="corrupt recv 1 8 8 3").expect(1)
    outcome.says_once("wrong data in links from n1 to n2 at 8 B", "rank 1", "offset 3")
    assert ["latency_us" in link for link in saved_links()] == [False, False]


def test_a_hang_names_a_pair_without_rank_0_and_keeps_the_rest(cluster):
    cluster.hide_shared_cores()
    scan(OPEN_MPI, cluster, "--timeout", "2", fault="delay recv 2 0 0 100000000").expect(1)
    (error,) = json.loads(Path("r.json").read_text())["errors"]
    assert "no progress for 2 s in links from n3 to n2 at 1 MiB" in error
    assert sum("bandwidth_mb_s" in link for link in saved_links()) >= 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("links", "two or more hosts"),
        ("links --buffers cold", "--buffers changes none"),
        ("links --peers some", "neither a number nor 'all'"),
        ("latency --peers 2", "it is for links"),
    ],
)
def test_bad_request(any_fabmark, arguments, message):
    any_fabmark.run(*arguments.split()).expect(2).says_once(message)


def test_the_map_of_a_thousand_hosts_fits_the_terminal(any_fabmark):
    shown = any_fabmark("show", save_links("r.json", 1024, 8, slow_sender=700), env={"COLUMNS": "90"}).expect(0).out
    bandwidth = shown.split("bandwidth of links")[1].split("latency of links")[0].splitlines()
    assert max(map(len, bandwidth)) <= 90
    assert [line.split()[0] for line in bandwidth if "#" in line and "usual" not in line] == ["node0672+"]
