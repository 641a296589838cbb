"""Boots Debian's kernel under qemu with a soft-RoCE device, and runs commands in it."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import need
from testbed.simulator import tool

# In the order of loading.
MODULES = [
    "crc32_generic",
    "udp_tunnel",
    "ip6_udp_tunnel",
    "dummy",
    "ib_core",
    "ib_uverbs",
    "ib_umad",
    "rdma_rxe",
]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "fabscan" / "kernel"
INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/opt:/bin
mount -t proc none /proc && mount -t sysfs none /sys && mount -t devtmpfs none /dev
for module in {" ".join(MODULES)}; do insmod /modules/$module.ko; done
/opt/ip address add 192.0.2.1/24 dev dummy0 && /opt/ip link set dummy0 up
rdma link add rxe0 type rxe netdev dummy0
chmod 666 /dev/infiniband/uverbs*
sh /steps
poweroff -f
"""


def download_kernel():
    """The package is unpacked, not installed: this machine's own boot is none of our business."""
    depends = subprocess.run(
        ["apt-cache", "depends", "linux-image-amd64"], capture_output=True, text=True
    ).stdout
    package = re.search(r"Depends: (\S+)", depends)
    if (
        not package
        or subprocess.run(["apt-get", "-qq", "download", package[1]], cwd=CACHE).returncode
    ):
        pytest.skip("Debian's kernel cannot be downloaded; try apt-get update")
    (archive,) = CACHE.glob("*.deb")
    with subprocess.Popen(
        ["dpkg-deb", "--fsys-tarfile", archive], stdout=subprocess.PIPE
    ) as unpack:
        wanted = ["./boot/vmlinuz-*", *(f"*/{name}.ko" for name in MODULES)]
        subprocess.run(
            ["tar", "x", "--wildcards", "--transform", r"s,.*/,,;s,vmlinuz.*,vmlinuz,", *wanted],
            stdin=unpack.stdout,
            cwd=CACHE,
            check=True,
        )
    archive.unlink()
    (CACHE / "ready").touch()


def kernel():
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / "ready").exists():
            download_kernel()
    return CACHE / "vmlinuz"


def add_file(root, source, place=None):
    """With the libraries that it needs."""
    libraries = re.findall(
        r"/\S+", subprocess.run(["ldd", source], capture_output=True, text=True).stdout
    )
    for path, target in [(source, place or source), *zip(libraries, libraries)]:
        (root / str(target).lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / str(target).lstrip("/"))


def make_root(root, steps, programs):
    for name in ("proc", "sys", "dev", "tmp", "modules", "etc/libibverbs.d"):
        (root / name).mkdir(parents=True)
    add_file(root, tool("busybox"), "bin/busybox")
    for program in [*programs, *map(tool, ("ip", "rdma", "ibv_devinfo"))]:
        add_file(root, program, f"opt/{Path(program).name}")
    for provider in Path("/usr/lib/x86_64-linux-gnu/libibverbs").glob("librxe-*.so"):
        add_file(root, provider)
    for name in MODULES:
        shutil.copy(CACHE / f"{name}.ko", root / "modules")
    (root / "etc/libibverbs.d/rxe.driver").write_text("driver rxe\n")
    (root / "etc/passwd").write_text("root::0:0::/:/bin/sh\nuser::1000:1000::/:/bin/sh\n")
    (root / "steps").write_text(
        "".join(
            f"echo; echo '@@ {name}'; ({command}) 2>&1; echo \"@@ status $?\"\n"
            for name, command in steps.items()
        )
    )
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)


def run_in_guest(directory, steps, programs):
    """Takes {name: shell command}, and returns {name: (status, output)}."""
    need("qemu-system-x86_64", "busybox", "rdma", "ibv_devinfo", "apt-get")
    if os.uname().machine != "x86_64":
        pytest.skip("the guest is built from this machine's programs, which must be x86-64")
    image, root = kernel(), directory / "root"
    make_root(root, steps, programs)
    subprocess.run(
        "find . | busybox cpio -o -H newc > ../initrd",
        shell=True,
        cwd=root,
        check=True,
        capture_output=True,
    )
    console = subprocess.run(
        [
            "qemu-system-x86_64",
            "-accel",
            "tcg",
            "-m",
            "1024",
            "-nodefaults",
            "-nic",
            "none",
            "-display",
            "none",
            "-serial",
            "stdio",
            "-no-reboot",
            "-kernel",
            image,
            "-initrd",
            directory / "initrd",
            "-append",
            "console=ttyS0 loglevel=1 panic=-1",
        ],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=900,
    ).stdout
    results = {
        name: (int(status), output)
        for name, output, status in re.findall(
            r"^@@ ([^\n]+)\n(.*?)@@ status (\d+)", console, re.S | re.M
        )
    }
    assert list(results) == list(steps), console[-3000:]
    return results
