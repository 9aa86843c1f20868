#include "spec.h"

#include <string.h>
#include <unistd.h>

#define TWO_KINDS "Performance:Efficiency"
#define SKYLAKE "Intel(R) Core(TM) i7-6700K CPU", "skylake", "Intel Skylake", 0x37fc219f

/* No report gives the name of M6's database. */
static const struct chip {
    const char *name;
    const char *brand;
    const char *database;
    const char *marketing_name;
    uint32_t family;
    uint32_t subtype;
    unsigned series;
    const char *levels;
    bool guest;
} chips[] = {
    {"m1", "Apple M1", "a14", "Apple A14/M1", 0x1b588bb3, 2, 1, TWO_KINDS, false},
    {"m2", "Apple M2", "a15", "Apple A15", 0xda33d83d, 2, 2, TWO_KINDS, false},
    {"m3", "Apple M3", "as1", "Apple silicon", 0xfa33415e, 2, 3, TWO_KINDS, false},
    {"m4", "Apple M4", "as4", "Apple silicon", 0x6f5129ac, 2, 4, TWO_KINDS, false},
    {"m4-max", "Apple M4 Max", "as6", "Apple silicon", 0x17d5b93a, 2, 4, TWO_KINDS, false},
    {"m5", "Apple M5", "as5", "Apple silicon", 0x1d5a87e8, 2, 5, TWO_KINDS, false},
    {"m5-pro", "Apple M5 Pro", "as5-1", "Apple silicon", 0xf76c5b1a, 2, 5, "Super:Performance",
     false},
    {"m6", "Apple M6", "m6", "Apple silicon", 0x6d0ccb0c, 0xc, 6, "Super:" TWO_KINDS, false},
    {"unknown", "Apple M99", "as99", "Apple silicon", 0x0badc0de, 2, 4, TWO_KINDS, false},
    {"guest", "Apple M1 (Virtual)", "a14", "Apple A14/M1", 0x1b588bb3, 2, 1, "Standard", true},
    {"intel", SKYLAKE, 8, 0, "Performance", false},
    {"intel-guest", SKYLAKE, 8, 0, "Standard", true},
};

static void name_levels(struct platform *platform, const char *names)
{
    char copy[64];
    copy_text(copy, sizeof copy, names);
    platform->levels = 0;
    for (char *rest = copy; rest; platform->levels++) {
        if (platform->levels == MAX_LEVELS)
            fatal("there are %d levels at most", MAX_LEVELS);
        copy_text(platform->level_names[platform->levels], sizeof *platform->level_names,
                  strsep(&rest, ":"));
    }
}

static struct platform platform_of(const char *name)
{
    const struct chip *chip = chips;
    while (strcmp(chip->name, name) != 0)
        if (++chip == chips + LENGTH(chips))
            fatal("there is no chip \"%s\"", name);
    bool intel = chip->series == 0;
    struct platform platform = {
        .cpu_family = chip->family,
        .cpu_subtype = chip->subtype,
        .series = chip->series,
        .macos = chip->series == 6   ? 27
                 : chip->series == 5 ? 26
                                     : 15,
        .fixed_count = intel ? 3 : 2,
        .config_count = intel ? 4 : 8,
        .power_mask = intel ? 0 : 0x38,
        .guest = chip->guest,
        .root_by_default = true,
        .boot_euid = geteuid(),
    };
    name_levels(&platform, chip->levels);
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
        name_levels(platform, levels);
    } else if (settings_value(option, "family")) {
        platform->cpu_family = (uint32_t)settings_number(settings_value(option, "family"));
    } else if (settings_value(option, "subtype")) {
        platform->cpu_subtype = (uint32_t)settings_number(settings_value(option, "subtype"));
    } else if (settings_value(option, "db-name")) {
        copy_text(platform->database, sizeof platform->database, settings_value(option, "db-name"));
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
