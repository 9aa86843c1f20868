#!/usr/bin/env bash
# A C compiler and linker for the Mac that MACOS_ARCH names. zig has its own names for targets.
words=()
for word; do
    [[ $word == --target=* ]] || words+=("$word")
done
exec zig cc -target "$MACOS_ARCH-macos.12.0" -fno-sanitize=undefined "${words[@]}"
