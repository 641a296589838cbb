"""A clean copy of the sources builds, installs and packages, and runs from anywhere."""

import os
import shutil
import subprocess

import pytest
from harness import ROOT, SNAPSHOT, need

FILES = [
    "bin/fabscan",
    "share/man/man1/fabscan.1",
    "share/man/man5/fabscan-plan.5",
    "share/bash-completion/completions/fabscan",
    "lib/systemd/system/fabscan-record.service",
    "share/doc/fabscan/examples/plan.conf",
    "lib/systemd/system/fabscan-record@.service",
    "lib/systemd/system/fabscan-metrics@.service",
    "lib/systemd/system/fabscan-metrics@.timer",
]


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Without the tests' directory, so that it can need nothing from there."""
    top = tmp_path_factory.mktemp("clean")
    shutil.copytree(
        ROOT, top / "source", ignore=shutil.ignore_patterns(".git", "build", "build-*", "tests")
    )
    call("cmake", "-S", top / "source", "-B", top / "build", "-DBUILD_TESTING=OFF")
    call("cmake", "--build", top / "build", "-j", os.cpu_count())
    return top / "build"


def check_installation(prefix, runs_as):
    assert [name for name in FILES if not (prefix / name).is_file()] == []
    assert f"ExecStart={runs_as} --record" in (prefix / FILES[4]).read_text()
    audit = subprocess.run(
        [prefix / FILES[0], "--load", SNAPSHOT, "--check-lid-plan", prefix / FILES[5]],
        cwd="/",
        capture_output=True,
        text=True,
    )
    assert audit.returncode == 1 and "cn007 HCA-1 (on leaf1:7)" in audit.stdout


def test_cmake_install(build, tmp_path):
    call("cmake", "--install", build, "--prefix", tmp_path)
    check_installation(tmp_path, tmp_path / "bin/fabscan")
    assert "Werror" not in (build / "compile_commands.json").read_text()


def test_the_debian_package(build, tmp_path):
    need("dpkg-deb", "dpkg-shlibdeps", "file")
    call("cpack", cwd=build)
    (package,) = build.glob("fabscan_*.deb")
    depends = {entry.split()[0] for entry in call("dpkg-deb", "-f", package, "Depends").split(",")}
    assert depends >= {
        "libc6",
        "libibumad3",
        "libibmad5",
        "libibverbs1",
        "libmnl0",
        "libncursesw6",
        "libjansson4",
        "libzstd1",
        "zlib1g",
    }
    assert not [name for name in depends if "cmocka" in name or name.endswith("-dev")]
    call("dpkg-deb", "-x", package, tmp_path)
    check_installation(tmp_path / "usr", "/usr/bin/fabscan")
