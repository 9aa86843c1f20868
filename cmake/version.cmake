# Sets hwtally_version and hwtally_version_number from the header that declares them.
file(READ ${CMAKE_CURRENT_LIST_DIR}/../include/hwtally/version.h hwtally_version_header)
string(REGEX MATCH "HWTALLY_VERSION \"([0-9.]+)\"" _ "${hwtally_version_header}")
set(hwtally_version ${CMAKE_MATCH_1})
string(REGEX MATCH "HWTALLY_VERSION_NUMBER ([0-9]+)" _ "${hwtally_version_header}")
set(hwtally_version_number ${CMAKE_MATCH_1})
