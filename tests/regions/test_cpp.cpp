// The scope guard of C++. This is a plain program, since cmocka's header is not for C++.
#include <hwtally.h>

#include <cstdio>
#include <string>

static void throw_from_a_scope()
{
    HWTALLY_REGION(std::string("a name too long to be kept in the string itself").c_str());
    HWTALLY_REGION("inner");
    throw 1;
}

static bool has_region(const hwtally_report *report, size_t index, const std::string &name,
                       uint32_t depth)
{
    hwtally_region_info info = {};
    info.size = sizeof info;
    return hwtally_report_region(report, index, &info, nullptr) == HWTALLY_OK &&
           info.name == name && info.depth == depth && info.calls == 3;
}

int main()
{
    if (hwtally_regions_enable("wall-time", nullptr, nullptr) != HWTALLY_OK)
        return 1;
    for (int i = 0; i < 3; i++) {
        try {
            throw_from_a_scope();
        } catch (int) {
            HWTALLY_REGION("caught");
        }
    }
    hwtally_report *report;
    bool is_right = hwtally_report_open(&report, nullptr) == HWTALLY_OK &&
                    hwtally_report_count(report) == 3 && !hwtally_report_warning(report, 0) &&
                    has_region(report, 0, "a name too long to be kept in the string itself", 0) &&
                    has_region(report, 1, "inner", 1) && has_region(report, 2, "caught", 0);
    hwtally_report_close(report);
    if (!is_right)
        hwtally_regions_print(stderr, nullptr);
    return !is_right;
}
