"""The lint that keeps the layers apart can fail, for each of its reasons."""

import subprocess

import pytest
from testbed import layers


@pytest.mark.parametrize(
    "files, fault",
    [
        ({"base/a.c": "", "base/a.h": "", "src/b.c": '#include "base/a.h"'}, ""),
        ({"base/a.c": '#include "src/b.h"', "src/b.h": ""}, "base/a uses src/b"),
        ({"base/a.c": "extern int b; int *a = &b;", "src/b.c": "int b;"}, "base/a uses src/b"),
        (
            {"base/a.h": "", "base/a.c": '#include "base/b.h"', "base/b.h": '#include "base/a.h"'},
            "circle",
        ),
        (
            {
                "base/a.c": "extern void *b; void *a = &b;",
                "base/b.c": "extern void *a; void *b = &a;",
            },
            "circle",
        ),
        (
            {
                "base/a.h": '#include "base/sub/b.h"',
                "base/sub/b.h": '#include "base/c.h"',
                "base/c.h": "",
            },
            "base/sub/ > base/",
        ),
    ],
)
def test_faults(tmp_path, capsys, files, fault):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    for name in (name for name in files if name.endswith(".c")):
        target = tmp_path / f"build/CMakeFiles/x.dir/{name}.o"
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["cc", "-I.", "-c", name, "-o", target], cwd=tmp_path, check=True)
    assert layers.main(tmp_path, tmp_path / "build") == bool(fault)
    assert fault in capsys.readouterr().err
