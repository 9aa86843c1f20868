#include "spec.h"

#include <string.h>
#include <unistd.h>

static const struct chip {
    const char *name;
    const char *brand;
    const char *database;
    const char *marketing_name;
    uint32_t family;
    unsigned series;
    bool guest;
} chips[] = {
    {"m1", "Apple M1", "a14", "Apple A14/M1", 0x1b588bb3, 1, false},
    {"m2", "Apple M2", "a15", "Apple A15", 0xda33d83d, 2, false},
    {"m3", "Apple M3", "as1", "Apple silicon", 0xfa33415e, 3, false},
    {"m4", "Apple M4", "as4", "Apple silicon", 0x6f5129ac, 4, false},
    {"m5", "Apple M5", "as5", "Apple silicon", 0x1d5a87e8, 5, false},
    {"unknown", "Apple M99", "as99", "Apple silicon", 0x0badc0de, 4, false},
    {"guest", "Apple M1 (Virtual)", "a14", "Apple A14/M1", 0x1b588bb3, 1, true},
    {"intel", "Intel(R) Core(TM) i7-6700K CPU", "skylake", "Intel Skylake", 0x37fc219f, 0, false},
    {"intel-guest", "Intel(R) Core(TM) i7-6700K CPU", "skylake", "Intel Skylake", 0x37fc219f, 0,
     true},
};

static struct platform platform_of(const char *name)
{
    const struct chip *chip = chips;
    while (strcmp(chip->name, name) != 0)
        if (++chip == chips + LENGTH(chips))
            fatal("there is no chip \"%s\"", name);
    bool intel = chip->series == 0;
    struct platform platform = {
        .cpu_family = chip->family,
        .series = chip->series,
        .macos = chip->series == 5 ? 26 : 15,
        .levels = intel || chip->guest ? 1 : 2,
        .fixed_count = intel ? 3 : 2,
        .config_count = intel ? 4 : 8,
        .power_mask = intel ? 0 : 0x38,
        .guest = chip->guest,
        .root_by_default = true,
        .boot_euid = geteuid(),
    };
    copy_text(platform.brand, sizeof platform.brand, chip->brand);
    copy_text(platform.database, sizeof platform.database, chip->database);
    copy_text(platform.marketing_name, sizeof platform.marketing_name, chip->marketing_name);
    return platform;
}

static bool parse_platform_option(struct platform *platform, char *option)
{
    const char *macos = settings_value(option, "macos");
    const char *levels = settings_value(option, "levels");
    const char *power_mask = settings_value(option, "pm");
    if (macos) {
        platform->macos = (unsigned)settings_number(macos);
    } else if (levels) {
        platform->levels = (unsigned)settings_number(levels);
    } else if (power_mask) {
        platform->power_mask = (uint32_t)settings_number(power_mask);
    } else if (settings_value(option, "counters")) {
        strsep(&option, "=");
        platform->fixed_count = (unsigned)settings_number(strsep(&option, "+"));
        platform->config_count = (unsigned)settings_number(option);
    } else if (strcmp(option, "gen=A") == 0) {
        platform->macos = 15;
    } else if (strcmp(option, "gen=B") == 0) {
        platform->macos = 26;
    } else if (strcmp(option, "rosetta") == 0) {
        platform->rosetta = true;
    } else if (strcmp(option, "user") == 0) {
        platform->root_by_default = false;
    } else {
        return false;
    }
    return true;
}

static void check(struct platform *platform)
{
    if (platform->levels < 1 || platform->levels > MAX_LEVELS)
        fatal("levels= must be 1 to %d", MAX_LEVELS);
    if (platform->fixed_count < 2 || platform->config_count < 1 ||
        platform->fixed_count + platform->config_count > XNU_MAX_COUNTERS)
        fatal("counters= must be 2+1 or more, and %d at most in all", XNU_MAX_COUNTERS);
    platform->power_mask &= (1U << platform->config_count) - 1;
}

void spec_parse(struct spec *spec, const char *text)
{
    *spec = (struct spec){.database = "binary", .kperf = "", .kperfdata = ""};
    copy_text(spec->text, sizeof spec->text, text);
    char *rest = spec->text;
    spec->platform = platform_of(strsep(&rest, ","));
    while (rest) {
        char *option = strsep(&rest, ",");
        if (!*option || parse_platform_option(&spec->platform, option))
            continue;
        if (settings_value(option, "db"))
            spec->database = settings_value(option, "db");
        else if (settings_value(option, "kperf"))
            spec->kperf = settings_value(option, "kperf");
        else if (settings_value(option, "kperfdata"))
            spec->kperfdata = settings_value(option, "kperfdata");
        else if (spec->setting_count < LENGTH(spec->settings))
            spec->settings[spec->setting_count++] = option;
        else
            fatal("the spec has too many settings");
    }
    check(&spec->platform);
}
