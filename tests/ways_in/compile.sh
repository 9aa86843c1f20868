#!/usr/bin/env bash
# CMake's compiler launcher in these tests. Without optimisation a build is quick, and the builds of
# the .deb, the archive and the formula become the same, so that ccache compiles each file once.
command=()
for word; do
    [[ $word == -O* || $word == -g || $word == -DNDEBUG ]] || command+=("$word")
done
exec ccache "${command[@]}"
