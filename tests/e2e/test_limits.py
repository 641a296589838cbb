"""Usage errors, limits on input, and faults in output."""

import gzip
import os
import resource
import subprocess

import pytest
from harness import BUILD, FABSCAN, SNAPSHOT, need, report, run, sanitizer_runtime, write


def capped():
    """A sanitizer needs terabytes of address space."""
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120) if sanitizer_runtime() else (20, 20))
    if not sanitizer_runtime():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def refusal(*arguments):
    return run(*arguments, status=2, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--sumary", "did you mean '--summary'"),
        ("--summ", "unknown option"),
        ("x.fab", "use --load"),
        ("--check links", "--check=links"),
        ("--check=link", "did you mean 'links'"),
        ("--list", "needs WHAT"),
        ("--list --json", "needs WHAT"),
        ("--list lid", "did you mean 'lids'"),
        ("--json=1", "takes no value"),
        ("-o 0", "from 1 to 256"),
        ("-t 1s", "not a whole number"),
        ("-y secret", "64-bit number"),
        ("--trace a", "go together"),
        ("--ignore route-lop", "did you mean 'route-loop'"),
        ("--export slurm --check", "with no action but --save"),
        ("--export guid2lid", "needs --plan"),
        ("--guid2lid f", "needs --check-lid-plan"),
        ("--record d --check", "neither --load nor other actions"),
        ("--record d --interval nan", "not a number of seconds"),
        ("--record d --max-size 1X", "not a size"),
        ("--duration 5", "need --record"),
        ("--save a --save b", "only once"),
        ("--load /no/such", "/no/such: No such file"),
        ("--postmortem /", "not a recording"),
        ("--explain nothing", "unknown rule"),
    ],
)
def test_bad_usage(arguments, message):
    error = refusal(*arguments.split())
    assert message in error and "secret" not in error


def test_help_version_and_explanations():
    assert run("--version").stdout.startswith("fabscan 0.")
    assert max(map(len, run("--help").stdout.splitlines())) <= 80
    for row in report("--explain", "all")["explain"]:
        assert "What to do: " + row["remedy"][:20] in run("--explain", row["rule"]).stdout


def test_a_file_that_is_too_large(tmp_path):
    os.truncate(write(tmp_path / "huge", ""), 5 << 30)
    assert "larger than the limit of 4096 MiB" in refusal("--load", tmp_path / "huge")
    assert "larger than the limit of 16 MiB" in refusal("--check-lid-plan", tmp_path / "huge")


def test_input_without_end():
    assert "not text" in refusal("--load", "/dev/zero")
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as lines:
        assert (
            "limit of 8000000 lines"
            in run("--load", "-", stdin=lines.stdout, status=2, preexec_fn=capped).stderr
        )
        lines.kill()


def test_decompression_bombs(tmp_path):
    need("zstd")
    assert "limit of 16 MiB when decompressed" in refusal(
        "--check-lid-plan", write(tmp_path / "plan", gzip.compress(b"# x\n" * 5000000))
    )
    assert ":1: line longer than the limit" in refusal(
        "--load", write(tmp_path / "dump", gzip.compress(b"x" * 50000000))
    )
    header, record = (
        subprocess.check_output(["zstd", "-c"], input=part)
        for part in (b"FABSCAN\0\1\0\0\0", b"\0\1\0\0\x10\0" + bytes(1 << 20))
    )
    assert "limit of 1024 MiB when decompressed" in refusal(
        "--load", write(tmp_path / "bomb", header + record * 2000)
    )


@pytest.mark.parametrize(
    "line, count, message",
    [
        ('Ca 1 "H-{:x}" # "x"\n', 140000, "limit of 131072 nodes"),
        ('Switch 254 "S-{:x}"\n', 9000, "or 2097152 ports"),
        (
            "Unicast lids [0-49151] of switch guid 0x{:x} (x):\n",
            12000,
            "tables are larger than the limit",
        ),
        ('Ca 1 "H-1"\n[{}](x\n', 2000, "limit of 1000 lines cannot be read"),
    ],
)
def test_a_dump_with_too_much(tmp_path, line, count, message):
    assert message in refusal(
        "--load", write(tmp_path / "dump", "".join(line.format(n + 1) for n in range(count)))
    )


@pytest.mark.parametrize(
    "text, message",
    [
        ("[a]\nmatch = " + "a" * 2000, "limit of 1024 bytes"),
        ("[a]\nmatch = re:((a{99}){99}){99}", "too complex"),
        ("[a]\n" + "match = a,b,c,d\n" * 20000, "limit of 65536 selectors"),
        ("[a]\n" + "match = re:a\n" * 300, "limit of 256 regular"),
        ("".join(f"[c{n}]\n" for n in range(2000)), "limit of 1024 classes"),
    ],
    ids=range(5),
)
def test_a_plan_with_too_much(tmp_path, text, message):
    assert message in refusal("--check-lid-plan", write(tmp_path / "plan", text))


def test_host_lists_and_globs_cost_nothing_to_match(tmp_path):
    plan = write(
        tmp_path / "plan",
        "[a]\nlids = 1-0xBFFF\nmatch = "
        + "*?" * 400
        + "x, "
        + "[0-999999999]" * 50
        + ", cn[000-999999999999], *\n",
    )
    assert (
        report("--load", SNAPSHOT, "--check-lid-plan", plan, preexec_fn=capped)["classes"][0][
            "ports"
        ]
        == 37
    )


def test_a_closed_pipe_ends_quietly(tmp_path):
    subprocess.run(
        [BUILD / "tests/make_fabric", tmp_path / "big.fab", "4", "8", "8", "4", "256"], check=True
    )
    for action in (["--list", "routes"], ["--list", "routes", "--json"], ["--export", "lfts"]):
        child = subprocess.Popen(
            [FABSCAN, "--load", tmp_path / "big.fab", *action],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


@pytest.mark.parametrize("action", ["--summary", "--export=dot", "--help"])
def test_a_full_standard_output_is_an_error(action):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [FABSCAN, "--load", SNAPSHOT, action], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert result.returncode == 2 and "cannot write standard output: No space left" in result.stderr


def test_an_unwritable_path_is_found_before_the_scan(demo, tmp_path):
    for action in (
        ["--save", "/no/such/x.fab"],
        ["--save", tmp_path],
        ["--record", "/no/such/dir"],
    ):
        assert (
            f" {action[1]}: "
            in demo.fabscan(*action, status=2, shim={"SHIM_REPORT": "sent"}).stderr
        )
    assert not (demo.directory / "sent").exists()
    assert "cannot write /dev/full: No space left" in refusal(
        "--load", SNAPSHOT, "--save", "/dev/full"
    )


def test_saving_to_standard_output_by_its_name_keeps_what_is_there(tmp_path):
    log = write(tmp_path / "log", "kept\n")
    with open(log, "ab") as output:
        command = [FABSCAN, "--load", SNAPSHOT, "--save", "/dev/stdout"]
        subprocess.run(command, stdout=output, check=True)
    assert log.read_bytes().startswith(b"kept\n") and log.stat().st_size > 100
    assert "standard output" in refusal("--load", SNAPSHOT, "--save", "/dev/stdout", "--check")


def test_a_replaced_file_keeps_its_owner(tmp_path):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    old = write(tmp_path / "old", "")
    os.chown(old, 1234, 1235)
    run("--load", SNAPSHOT, "--save", old)
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 1235)
