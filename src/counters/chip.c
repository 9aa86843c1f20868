#include "events/chip.h"

#include "apple/chip.h"
#include "events/platform.h"

int hwt_chip_open(hwt_chip *chip, const hwtally_options *options, hwtally_error *err)
{
    *chip = (hwt_chip){0};
    if (hwt_platform.describe_chip && !options->database_path) {
        hwt_platform.describe_chip(chip);
        return HWTALLY_OK;
    }
    hwtally_catalog *catalog;
    int code = hwtally_catalog_open(&catalog, options, err);
    if (!code)
        hwt_apple_chip_from(chip, catalog);
    return code;
}

void hwt_chip_close(hwt_chip *chip)
{
    hwtally_catalog_close(chip->catalog);
    *chip = (hwt_chip){0};
}
