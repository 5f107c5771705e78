"""Results of `links` on clusters too large to make."""

import json
import random
from pathlib import Path


def save_links(name, hosts, peers, slow_sender=None, prefix="node"):
    """Links carry 12 GB/s in 2 us, give or take 5%, and a tenth of that from `slow_sender`."""
    chance = random.Random(1)
    links = [
        {
            "from": sender,
            "to": (sender + step) % hosts,
            "latency_us": round(2 * chance.uniform(0.95, 1.05), 5),
            "bandwidth_mb_s": round((1200 if sender == slow_sender else 12000) * chance.uniform(0.95, 1.05), 1),
            "alone": sender == slow_sender,
        }
        for sender in range(hosts)
        for step in chance.sample(range(1, hosts), peers)
    ]
    ranks = [{"host": f"{prefix}{host:04}"} for host in range(hosts)]
    header = {"format": "fabmark-result", "version": 1, "complete": True}
    header["points"] = [{"benchmark": "links", "ranks": 2, "bytes": 8, "variant": {"link": "usual"}, "time_us": 2}]
    Path(name).write_text(json.dumps(header | {"circumstances": {"ranks": ranks}, "links": links}))
    return name
