# shellcheck shell=dash
status=0
test_region_cost_static || status=1
test_region_cost_shared || status=1
exit $status
