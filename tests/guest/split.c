/* Runs three times as many instructions in heavy() as in light(), and faults in touch(). */
#include "workloads.h"

#include <sys/prctl.h>

__attribute__((noinline)) static void heavy(void)
{
    spin(1500000);
}

__attribute__((noinline)) static void light(void)
{
    spin(500000);
}

static volatile char pages[200][1 << 16];

__attribute__((noinline)) static void touch(void)
{
    for (int i = 0; i < 200; i++)
        pages[i][0] = 1;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    touch();
    for (int round = 0; round < 10; round++) {
        heavy();
        light();
    }
    return 0;
}
