"""Test hosts n1, n2, ...: network namespaces on a private bridge with no way out."""

import shlex
import subprocess
import uuid

AGENT = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
name=$1
shift
case $name in
{cases}esac
"""


def is_permitted():
    return subprocess.run(["unshare", "--net", "--mount", "--uts", "true"], capture_output=True).returncode == 0


class Namespace:
    """Lives as long as a process that waits for this one's pipe to close, so nothing is left after a crash."""

    def __init__(self, setup, parent=()):
        command = [*parent, "unshare", "--net", "--mount", "--uts", "sh", "-ec", f"{setup}; echo ready; read -r _"]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.holder.stdout.readline() == "ready\n"
        self.enter = ["nsenter", "--target", str(self.holder.pid), "--net", "--mount", "--uts", "--wd=."]

    def run(self, script):
        return subprocess.run([*self.enter, "sh", "-ec", script], check=True, stdout=subprocess.PIPE, text=True).stdout

    def close(self):
        self.holder.communicate()


class Cluster:
    def __init__(self, count, folder):
        addresses = {f"n{i}": f"10.77.0.{i}" for i in range(1, count + 1)}
        names = folder / "hosts"
        names.write_text("127.0.0.1 localhost\n" + "".join(f"{ip} {name}\n" for name, ip in addresses.items()))
        self.switch = Namespace(f"mount --bind {names} /etc/hosts; ip link add br0 up type bridge")
        self.hosts = {}
        for name, ip in addresses.items():
            host = Namespace(f"hostname {name}; mount -t sysfs sysfs /sys; ip link set lo up", self.switch.enter)
            self.switch.run(f"ip link add {name} up master br0 type veth peer name eth0 netns {host.holder.pid}")
            host.run(f"ip address add {ip}/24 dev eth0; ip link set eth0 up")
            self.hosts[name] = host

        self.agent = folder / "agent"  # stands in for ssh
        cases = "".join(f'{name}) exec {shlex.join(host.enter)} sh -c "$*";;\n' for name, host in self.hosts.items())
        self.agent.write_text(AGENT.format(cases=cases))
        self.agent.chmod(0o755)

    def limit(self, rate, *names, burst="128k"):
        """Shapes what these hosts, or all, send."""
        for name in names or self.hosts:
            self.hosts[name].run(f"tc qdisc replace dev eth0 root tbf rate {rate} burst {burst} latency 20ms")

    def disconnect(self, name):
        """Takes the host's switch port down."""
        self.switch.run(f"ip link set {name} down")

    def hide_shared_cores(self):
        """Gives each host its own boot id, so that it passes for a machine of its own."""
        for name, host in self.hosts.items():
            boot_id = self.agent.with_name(f"{name}-boot-id")
            boot_id.write_text(f"{uuid.uuid4()}\n")
            host.run(f"mount --bind {boot_id} /proc/sys/kernel/random/boot_id")

    def bytes_sent(self, name):
        return int(self.hosts[name].run("cat /sys/class/net/eth0/statistics/tx_bytes"))

    def launcher(self, library, hosts):
        """The words that start one rank on each of `hosts`, from the first of them."""
        if library == "openmpi":
            words = f"--mca plm_rsh_agent {self.agent} --bind-to none --host"
        else:
            words = (
                f"-launcher ssh -launcher-exec {self.agent} -genv UCX_TLS tcp,self -genv UCX_NET_DEVICES eth0 -hosts"
            )
        enter = self.hosts[hosts[0]].enter
        return [*enter, f"mpirun.{library}", *words.split(), ",".join(hosts), "-n", str(len(hosts))]

    def close(self):
        for namespace in [*self.hosts.values(), self.switch]:
            namespace.close()
