# shellcheck shell=dash
# The suite that every back end must pass, here on a kernel that has a PMU.
contract_native
