"""The RPM, and the script that installs what the build and the demo need."""

import os
import re
import subprocess
import tarfile

import pytest
from harness import ROOT, SNAPSHOT, need, run, write
from testbed.simulator import find_tool

SPEC = ROOT / "packaging/fabscan.spec"
# What rpmlint may say, and why.
EXCUSED = {
    "no-url-tag": "the project has no home page",
    "no-signature": "whoever builds it signs it",
    "no-packager-tag": "likewise",
    "no-group-tag": "RHEL 8 dropped groups",
    "no-buildroot-tag": "rpm ignores it",
    "invalid-url": "the source is a local archive",
    "invalid-license": "Debian's rpmlint has an empty list of licences",
    "no-manual-page-for-binary": "rpmlint 2.4 compares the name with the page's section",
    "manpage-not-compressed": "Debian's brp-compress does nothing under dash",
    "unstripped-binary-or-object": "Red Hat's macros move the symbols to a debuginfo package",
}


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def test_the_manual_names_the_packages_that_the_spec_needs():
    command = re.search(r"dnf install ((?:.*\\\n)*.*)", (ROOT / "docs/setup.md").read_text())[1]
    assert set(re.findall(r"^BuildRequires:\s+(\S+)", SPEC.read_text(), re.M)) < set(
        command.split()
    )


def test_the_rpm(tmp_path):
    need("rpmbuild", "rpmlint", "rpm2archive")
    name = "-".join(run("--version").stdout.split()[:2])
    with tarfile.open(tmp_path / f"{name}.tar.gz", "w:gz") as archive:
        for entry in ROOT.iterdir():
            if not re.match(r"\.|build|tests", entry.name):
                archive.add(entry, f"{name}/{entry.name}")
    # This system's own packages are not in rpm's database. Not optimizing saves a minute.
    settings = [f"_topdir {tmp_path}", f"_dbpath {tmp_path}/db", "optflags -O0"]
    defines = [word for setting in settings for word in ("--define", setting)]
    call("rpmbuild", "--nodeps", *defines, "-tb", tmp_path / f"{name}.tar.gz")
    (package,) = tmp_path.glob(f"RPMS/*/{name}-1*.rpm")

    said = subprocess.run(["rpmlint", SPEC, package], capture_output=True, text=True).stdout
    assert "1 packages and 1 specfiles checked" in said
    assert set(re.findall(r": [EW]: (\S+)", said)) <= set(EXCUSED), said
    requires = call("rpm", *defines, "-qp", "--requires", package)
    assert "libibumad.so.3" in requires and "libibmad.so.5" in requires

    call("rpm2archive", package)
    call("tar", "-xf", f"{package}.tgz", "-C", tmp_path)
    usr = tmp_path / "usr"
    unit = (usr / "lib/systemd/system/fabscan-record.service").read_text()
    assert "ExecStart=/usr/bin/fabscan --record" in unit
    assert list(usr.glob("share/man/man1/fabscan.1*"))
    assert (usr / "share/doc/fabscan/examples/fabscan-alerts.yml").exists()
    assert "leaf1" in call(usr / "bin/fabscan", "--load", SNAPSHOT, "--list", "nodes", cwd="/")


# Stands in for apt. What it does about the service is what opensm's package does, by Debian's own
# helpers; DPKG_ROOT keeps them inside the test's directory.
APT = """#!/bin/sh
seq 100
[ "$1" = install ] || exit 0
cd "$DPKG_ROOT" && mkdir -p etc/init.d lib/systemd/system
printf '[Install]\\nWantedBy=network-online.target\\n' >lib/systemd/system/opensm.service
printf '%s\\n' '### BEGIN INIT INFO' '# Provides: opensm' '# Default-Start: 2 3 4 5' \\
    '# Default-Stop: 0 1 6' '### END INIT INFO' >etc/init.d/opensm
chmod +x etc/init.d/opensm
update-rc.d opensm defaults
DPKG_MAINTSCRIPT_PACKAGE=opensm deb-systemd-helper enable opensm.service
find etc -name 'S*opensm' -o -path '*.wants/*' >enabled
usr/sbin/policy-rc.d opensm start
echo "$? $(readlink etc/systemd/system/opensm.service)" >guards
exit "$APT_STATUS"
"""


@pytest.fixture
def install(tmp_path):
    need("update-rc.d", "deb-systemd-helper")
    programs = tmp_path / "bin"
    programs.mkdir()
    stand_ins = {"apt-get": APT, "dpkg-query": "#!/bin/sh\n", "sudo": '#!/bin/sh\nexec "$@"\n'}
    for name, text in stand_ins.items():
        write(programs / name, text).chmod(0o755)
    (programs / "update-rc.d").symlink_to(find_tool("update-rc.d"))

    def start(apt_status=0):
        variables = {"DPKG_ROOT": str(tmp_path), "APT_STATUS": str(apt_status)}
        return subprocess.run(
            [ROOT / "scripts/install-packages", "demo"],
            env={**os.environ, **variables, "PATH": f"{programs}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )

    return start


@pytest.mark.parametrize("apt_status", [0, 100])
def test_installing_is_quiet_and_leaves_no_subnet_manager(install, tmp_path, apt_status):
    result = install(apt_status)
    assert (result.returncode, result.stdout) == (2 if apt_status else 0, "")
    assert len(result.stderr.splitlines()) > 200 if apt_status else result.stderr.count("\n") == 2
    assert len((tmp_path / "enabled").read_text().split()) == 5
    assert (tmp_path / "guards").read_text() == "101 /dev/null\n"
    left = [*tmp_path.glob("etc/rc?.d/S*"), *tmp_path.glob("etc/systemd/system/*.wants/*")]
    assert left == [] and not (tmp_path / "usr/sbin/policy-rc.d").exists()
    assert os.readlink(tmp_path / "etc/systemd/system/opensm.service") == "/dev/null"


def test_a_site_s_own_unit_and_policy_are_left_alone(install, tmp_path):
    for folder in ("etc/systemd/system", "usr/sbin"):
        (tmp_path / folder).mkdir(parents=True)
    unit = write(tmp_path / "etc/systemd/system/opensm.service", "[Service]\n")
    policy = write(tmp_path / "usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101 # ours\n")
    result = install()
    assert result.returncode == 2 and str(unit) in result.stderr
    assert unit.read_text() == "[Service]\n" and not (tmp_path / "enabled").exists()
    unit.unlink()
    assert install().returncode == 0 and "ours" in policy.read_text()
