"""Stands for atos on the model. A "binary" is ELF, or has its symbols as JSON on its last line."""

import json
import os
import subprocess
import sys


def elf_symbols(path):
    rows = map(str.split, subprocess.check_output(["nm", "-S", path], text=True).splitlines())
    return [(int(r[0], 16), int(r[1], 16), [(r[3], None)]) for r in rows if len(r) == 4]


def answer(symbols, module, address, offset):
    for start, size, frames in symbols:
        if not start <= offset < start + size:
            continue
        if not frames:
            return [f"0x{address:016x} (in {module}) + {offset - start}"]
        return [
            f"{name} (in {module}) " + (f"({place})" if place else f"+ {offset - start}")
            for name, place in frames
        ]
    return [""]


def main(words):
    switches, options = set(), {}
    while words[0].startswith("-"):
        word = words.pop(0)
        if word in ("-i", "-fullPath"):
            switches.add(word)
        elif word in ("-o", "-l", "-arch"):
            options[word] = words.pop(0)
        else:
            sys.exit(f"atos: unknown option {word}")
    if switches != {"-i", "-fullPath"}:
        sys.exit("atos: this stand-in prints only inlined frames with full paths")
    with open(options["-o"], "rb") as file:
        content = file.read()
    if content.startswith(b"\x7fELF"):
        symbols = elf_symbols(options["-o"])
    else:
        symbols = json.loads(content.split(b"\n")[-1])[options.get("-arch", "thin")]
    with open("atos.users", "a") as log:
        print(os.getuid(), os.geteuid(), file=log)

    fault = os.environ.get("ATOS_FAULT")
    module = os.path.basename(options["-o"])
    for word in {"short": words[1:], "long": words + words}.get(fault, words):
        address = int(word, 16)
        lines = answer(symbols, module, address, address - int(options["-l"], 16))
        print("no symbols here" if fault == "garbled" else "\n".join(lines), end="\n\n")
    return int(fault == "status")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
