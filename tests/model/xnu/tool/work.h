#ifndef XNU_WORK_H
#define XNU_WORK_H

extern const char work_usage[];

/* Runs a NULL-terminated list of steps. */
void work_run(char **steps);

#endif
