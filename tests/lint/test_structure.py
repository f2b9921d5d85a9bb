"""Each check of structure.py passes a sound tree and fails a faulty one."""

import subprocess
import sys
from pathlib import Path

import pytest

SOUND = {
    "src/base/a.c": "struct point { int x; }; int a(void) { return 0; }",
    "src/model/b.c": "// struct point {\nstruct point; int a(void); int b(void) { return a(); }",
    "src/gpu/c.c": "int b(void); int c(void) { return b(); }",
    "src/gpu/c.h": '#include <CL/cl.h>\n#include "model/b.h"\n#include <sys/stat.h>',
    "src/metric/m/m.h": '#include "ops/plane.h"\n#include "metric/metric.h"',
    "cl/k.cl": "#if WIDE\ntypedef short16 row;\n#else\ntypedef short8 row;\n#endif",
}


def lint(root, changes):
    for name, code in (SOUND | changes).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(code + "\n")
    subprocess.run(["cc", "-c", *root.rglob("*.c")], cwd=root, check=True)
    command = [sys.executable, Path(__file__).with_name("structure.py"), "a.o", "b.o", "c.o"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    done = lint(tmp_path, {})
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "code", "message"),
    [
        ("src/analyzer/x.h", '#include "gpu/c.h"', "x.h:1: analyzer may not include gpu/c.h"),
        ("src/base/x.h", '#include "model/b.h"', "base may not include model/b.h"),
        ("src/daemon/x.h", "#include <cli/main.h>", "daemon may not include cli/main.h"),
        ("src/web/x.h", '#include "web/../gpu/c.h"', "web may not include"),
        ("src/ops/x.h", "#include <CL/cl.h>", "only gpu may include"),
        ("src/misc/x.h", "", "src/misc has no row"),
        ("src/base/a.c", "int b(void); int a(void) { return b(); }", "b.o uses a of a.o"),
        ("src/base/a.c", "int c(void); int a(void) { return c(); }", "c.o uses b of b.o"),
        ("src/base/a.c", "int b(void); int (*t[])(void) = {b}; void a(void) {}", "a.o uses b"),
        ("cl/x.cl", "enum point { A };", "named point: cl/x.cl, src/base/a.c"),
        ("cl/x.cl", "#define EACH(i, ...) __VA_ARGS__", "cl/x.cl: EACH is variadic"),
        ("src/web/x.h", "typedef struct { struct { int a; } b; } row;", "named row"),
        ("src/web/x.h", "typedef void (*row)(int size);", "named row"),
        ("src/web/x.h", "typedef int row[4] __attribute__((aligned(8)));", "named row"),
    ],
)
def test_a_fault_is_named(tmp_path, file, code, message):
    done = lint(tmp_path, {file: code})
    assert done.returncode == 1
    assert message in done.stderr
