/*
 * Counts the distinct addresses in a web server's log, which it reads from the file that is named.
 * It is slow on purpose: docs/walkthrough.md finds out why.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 65536, ADDRESS_SIZE = 48 };

typedef struct visitor {
    struct visitor *next;
    char address[ADDRESS_SIZE];
} visitor;

static visitor *table[BUCKETS];

static unsigned hash(const char *text)
{
    unsigned sum = 0;
    while (*text)
        sum = sum + (unsigned char)*text++;
    return sum % BUCKETS;
}

static visitor *find(const char *address)
{
    visitor *known = table[hash(address)];
    while (known && strcmp(known->address, address) != 0)
        known = known->next;
    return known;
}

static void add(const char *address)
{
    visitor *added = malloc(sizeof *added), **bucket = &table[hash(address)];
    if (!added)
        abort();
    snprintf(added->address, sizeof added->address, "%s", address);
    added->next = *bucket;
    *bucket = added;
}

int main(int argc, char **argv)
{
    FILE *log = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!log) {
        fputs("usage: visitors LOG, where LOG is a file that can be read\n", stderr);
        return EXIT_FAILURE;
    }
    char address[ADDRESS_SIZE];
    long count = 0;
    while (fscanf(log, "%47s%*[^\n]", address) == 1) {
        if (!find(address)) {
            add(address);
            count++;
        }
    }
    fclose(log);
    printf("%ld visitors\n", count);
    return EXIT_SUCCESS;
}
