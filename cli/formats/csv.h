/* Text in a delimited file. */
#ifndef CLI_FORMATS_CSV_H
#define CLI_FORMATS_CSV_H

#include <stdio.h>

/* Writes one field so that it stays one field, and no spreadsheet or terminal acts on it. */
void csv_put_text(FILE *out, const char *text, const char *separator);

#endif
