/*
 * The same sum, along rows and down columns. Both run much the same instructions, but one uses
 * every byte of each cache line that it loads, and the other an eighth.
 *
 *     hwtally stat --regions -e wall-time,cycles,instructions,l1d-misses build/examples/matrix
 */
#include <hwtally.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 2048 };
#define CELLS ((size_t)SIDE * SIDE)

static double sum_by_rows(const double *matrix)
{
    double sum = 0;
    hwtally_begin("by rows");
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++)
            sum += matrix[row * SIDE + column];
    HWTALLY_KEEP(sum); /* or the compiler would be free to do the sum after the region */
    hwtally_end_items("by rows", CELLS);
    return sum;
}

static double sum_by_columns(const double *matrix)
{
    double sum = 0;
    hwtally_begin("by columns");
    for (size_t column = 0; column < SIDE; column++)
        for (size_t row = 0; row < SIDE; row++)
            sum += matrix[row * SIDE + column];
    HWTALLY_KEEP(sum);
    hwtally_end_items("by columns", CELLS);
    return sum;
}

/* The first write to each page is a page fault, which is why this costs more than a sum. */
static void fill(double *matrix)
{
    HWTALLY_REGION("fill");
    for (size_t i = 0; i < CELLS; i++)
        matrix[i] = (double)(i % 7);
}

int main(void)
{
    double *matrix = malloc(CELLS * sizeof *matrix);
    if (!matrix)
        return 1;
    fill(matrix);
    double by_rows = sum_by_rows(matrix), by_columns = sum_by_columns(matrix);
    printf("%.0f by rows, %.0f by columns\n", by_rows, by_columns);
    free(matrix);
    return by_rows != by_columns;
}
