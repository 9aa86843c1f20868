/* The "causes" member of a comparison in a results file. */
#ifndef CLI_FORMATS_CAUSES_JSON_H
#define CLI_FORMATS_CAUSES_JSON_H

#include "base/json.h"
#include "formats/json_reader.h"

/* Writes nothing unless the comparison is explained. */
void write_causes(hwt_json *json, const hwt_comparison *c);

/* NULL if the comparison has none. */
const struct explanation *read_causes(json_reader *r, const json_t *comparison);

#endif
