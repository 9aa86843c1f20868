# shellcheck shell=dash
# cpu: cortex-a57,pmu=off
test_no_pmu
