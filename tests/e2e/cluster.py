"""A small GPU cluster with the names of a real one."""

import re

from testbed import nets

RAILS = 2


def gpu_cluster():
    """Twelve managed leaves with aggregation nodes, and six hosts with an adapter on each rail."""
    net = nets.Net()

    def add(key, kind, name, ports, device_id=0):
        node = net.add(kind, key, ports, device_id)
        node.name = name
        return node

    spines = [add(f"spine{n}", "S", f"MF0;spine{n}:MQM8700/U1", 24) for n in (1, 2)]
    for n in range(1, 13):
        leaf = add(f"leaf{n}", "S", f"MF0;leaf{n}:MQM8700/U1", 25)
        host, rail = divmod(n - 1, RAILS)
        net.cable(leaf, add(f"gpu{host + 1}.{rail}", "H", f"gpu{host + 1} mlx5_{rail}", 1))
        net.cable(leaf, spines[0], a_port=3)
        net.cable(leaf, spines[1], a_port=21)
        sharp = add(f"sharp{n}", "H", "Mellanox Technologies Aggregation Node", 1, 0xCF09)
        net.cable(leaf, sharp, a_port=25)
    return net


def with_lids(net):
    """The net as a dump that was taken after an SM had run."""
    lids = {node.id: lid for lid, node in enumerate(net.nodes.values(), 1)}
    records = []
    for node in net.nodes.values():
        text = node.text().replace("lid 0 lmc", f"lid {lids[node.id]} lmc") if node.cables else ""
        records.append(
            re.sub(r'("(.-\w+)"\[.*lid) 0', lambda found: f"{found[1]} {lids[found[2]]}", text)
        )
    return "\n".join(records)
