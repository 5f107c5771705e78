"""Every datagram stays among the test hosts, which have no way out."""

import pytest

from launch import QUICK

HOSTS = ["n1", "n2", "n3", "n4"]
MULTICAST = ("--layer", "multicast", "--no-probes", "--format", "json")
MIB = 1 << 20


def start(fabmark, cluster, hosts, *arguments, fault=None):
    faulty = {"preload": [fabmark.built("tests/libdatagram_faults.so")], "env": {"DATAGRAM_FAULT": fault}}
    launcher = cluster.launcher(fabmark.library, hosts)
    return fabmark.start(*arguments, *MULTICAST, *QUICK, launcher=launcher, **(faulty if fault else {}))


def run(*arguments, **how):
    return start(*arguments, **how).finish()


def points(outcome):
    found = outcome.expect(0).json["points"]
    assert {point["status"] for point in found} == {"ok"}
    return found


def test_the_root_sends_the_payload_once(fabmark, cluster):
    # The probe for a token bucket sends from n1 to n3, so those TCP bytes are not counted.
    cluster.hosts["n1"].run(
        "nft add table ip sent; nft add chain ip sent output '{ type filter hook output priority 0; }';"
        "nft add rule ip sent output oifname eth0 ip daddr != 10.77.0.3 counter"
    )
    outcome = run(fabmark, cluster, HOSTS, "bcast", "--sizes", "4MiB", fault="count")
    (point,) = points(outcome.says_once("239.255.", "on eth0"))
    broadcasts = outcome.err.count("a broadcast arrives") / 3
    assert broadcasts >= point["operations"]
    bytes_sent = int(cluster.hosts["n1"].run("nft list table ip sent").partition(" bytes ")[2].split()[0])
    assert 1 < bytes_sent / (broadcasts * 4 * MIB) < 1.1
    assert point["figures"]["resent_percent"] < 1


@pytest.mark.parametrize("hosts", [["n1", "n1", "n2", "n2"], ["n1", "n1", "n1"]], ids=["two-hosts", "one-host"])
def test_ranks_share_a_host_and_take_turns_as_root(fabmark, cluster, hosts):
    sizes = "0,1,1448,1449,8948,8949,300000"
    outcome = run(fabmark, cluster, hosts, "bcast", "--sizes", sizes, "--root", "1,rotate")
    assert len(points(outcome)) == 14
    if "n2" not in hosts:
        outcome.says_once("on lo")
        assert cluster.bytes_sent("n1") < 10_000


def test_losses_are_repaired_and_noise_is_ignored(fabmark, cluster):
    small, large = points(run(fabmark, cluster, HOSTS[:3], "bcast", "--sizes", "8,1MiB", fault="noise"))
    assert small["bytes"] == 8
    assert large["figures"]["loss_percent"] == pytest.approx(10, abs=1.5)
    assert 9 < large["figures"]["resent_percent"] < 30


def test_a_slow_port_that_drops_holds_the_root_back(any_fabmark, cluster):
    cluster.switch.run("tc qdisc replace dev n3 root tbf rate 200mbit burst 16k limit 100k")
    (point,) = points(run(any_fabmark, cluster, HOSTS[:3], "bcast", "--sizes", "2MiB"))
    assert point["bandwidth_mb_s"] < 25
    assert point["figures"]["resent_percent"] < 50


def test_two_jobs_keep_apart(any_fabmark, cluster):
    jobs = [start(any_fabmark, cluster, HOSTS[:2], "bcast", "--sizes", "8,4KiB,64KiB") for _ in range(2)]
    assert [len(points(job.finish())) for job in jobs] == [3, 3]


def test_the_time_is_the_last_receivers(any_fabmark, cluster):
    (point,) = points(run(any_fabmark, cluster, HOSTS[:2], "bcast", "--sizes", "8", fault="late"))
    assert point["time_us"] >= 20_000


def test_wrong_data_is_found(any_fabmark, cluster):
    outcome = run(any_fabmark, cluster, HOSTS[:2], "bcast", "--sizes", "4KiB", fault="corrupt").expect(1)
    assert "wrong data" in outcome.err


def test_blocked_multicast_is_named(fabmark, cluster):
    cluster.switch.run("ip link set br0 type bridge mcast_snooping 0; bridge link set dev n3 mcast_flood off")
    outcome = run(fabmark, cluster, HOSTS[:3], "bcast")
    assert outcome.status != 0
    outcome.says_once("rank 0 failed", "does not get through from rank 0 on n1 to rank 2 on n3")


def test_multicast_that_stops_is_named(any_fabmark, cluster):
    outcome = run(any_fabmark, cluster, HOSTS[:2], "bcast", fault="cut")
    assert outcome.status != 0
    outcome.says_once("no longer gets through to rank 1 on n2")


def test_the_interface_can_be_chosen(any_fabmark, cluster):
    named = ("bcast", "--sizes", "8", "--multicast-interface")
    (point,) = points(run(any_fabmark, cluster, ["n1", "n1"], *named, "eth0").says_once("on eth0"))
    assert point["variant"] == {"multicast-interface": "eth0"}
    run(any_fabmark, cluster, HOSTS[:2], *named, "ib9").says_once("rank 0 failed", "n1 has no interface ib9")


def test_other_benchmarks_are_skipped(any_fabmark, cluster):
    outcome = run(any_fabmark, cluster, HOSTS[:2], "bcast", "allreduce", "latency", "--sizes", "8").expect(0)
    skipped = {point["benchmark"] for point in outcome.json["points"] if "carries only bcast" in point["status"]}
    assert skipped == {"allreduce", "latency"}


def test_pipelined_broadcasts_in_streams(fabmark, cluster):
    outcome = run(fabmark, cluster, HOSTS, "bcast-pipelined", "--sizes", "8,5000", "--streams", "1,2", fault="noise")
    assert [point["figures"]["loss_percent"] > 0 for point in points(outcome)] == [True] * 4
