/* Runs three times as many instructions in heavy() as in light(). */
#include "workloads.h"

__attribute__((noinline)) static void heavy(void)
{
    spin(1500000);
}

__attribute__((noinline)) static void light(void)
{
    spin(500000);
}

int main(void)
{
    for (int round = 0; round < 10; round++) {
        heavy();
        light();
    }
    return 0;
}
