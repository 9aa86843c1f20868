# Makes a build on Linux take a Mac's branches, with the XNU model in place of libSystem. Only
# scripts/mac-on-model.sh has a use for the result.
set(hwtally_for_macos ON)
set(HWTALLY_INSTALL OFF)
add_subdirectory(tests/model/xnu)
link_libraries(xnu_model)
add_compile_definitions(MAC_ON_MODEL)
