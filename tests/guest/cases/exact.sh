# shellcheck shell=dash
# With direct reads allowed the library uses them, and both ways of reading are exact.
test_exact direct
