"""The examples that call the C API from C++ and Rust."""

import pytest

from ways import SOURCE, assert_counts, documented, shell, write

STRUCTS = {
    "Error": "code system_error cause remedy",
    "Options": "size backend scope flags read_method kperf_path kperfdata_path database_path",
    "Snapshot": "opaque",
    "Value": "count efficiency_count coverage status modes has_core_split reason remedy",
}
CONSTANTS = ("SCOPE_PROCESS", "UNAVAILABLE")


@pytest.mark.parametrize("index", range(2), ids=["c++", "rust"])
def test_it_counts(prefix, index):
    assert_counts(documented("C++ and Rust", index=index))


def layout(size, offset, constant):
    """Expressions in some language for every size, offset and constant that the examples copy."""
    return [constant(name) for name in CONSTANTS] + [
        expression
        for name, struct in STRUCTS.items()
        for expression in (size(name), *(offset(name, field) for field in struct.split()))
    ]


@pytest.fixture
def layout_in_c():
    expressions = layout(
        lambda name: f"sizeof(hwtally_{name.lower()})",
        lambda name, field: f"offsetof(hwtally_{name.lower()}, {field})",
        lambda name: f"HWTALLY_{name}",
    )
    body = "".join(f'printf("%d ", (int){expression});' for expression in expressions)
    write("layout.c", f"#include <hwtally.h>\n#include <stdio.h>\nint main(void) {{ {body} }}")
    return shell(f"cc -I{SOURCE}/include layout.c -o layout; ./layout").split()


def test_rust_copies_the_header(prefix, layout_in_c):
    expressions = layout(
        lambda name: f"size_of::<{name}>()",
        lambda name, field: f"{{ let s: {name} = unsafe {{ zeroed() }};"
        f" ptr::addr_of!(s.{field}) as usize - ptr::addr_of!(s) as usize }}",
        str,
    )
    body = "".join(f'print!("{{}} ", {expression});' for expression in expressions)
    example = (SOURCE / "examples/page_faults.rs").read_text().replace("fn main", "fn unused")
    write("layout.rs", f"{example}\nfn main() {{ {body} }}")
    assert shell("rustc --edition 2021 layout.rs -L ~/.local/lib; ./layout").split() == layout_in_c
