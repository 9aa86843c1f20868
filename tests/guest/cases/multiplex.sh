# shellcheck shell=dash
test_multiplex
