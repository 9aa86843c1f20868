# Sets hwtally_version from the header that declares it.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../include/hwtally/version.h hwtally_version
     REGEX "^#define HWTALLY_VERSION \"")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" hwtally_version "${hwtally_version}")
