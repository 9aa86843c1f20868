#ifndef XNU_DATABASE_H
#define XNU_DATABASE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes the kpep database of the machine's chip, as a binary or an XML property list. */
void database_write(FILE *file, bool binary);

#endif
