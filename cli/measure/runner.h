/* One run: start the program if there is one, watch it, and read the meter. */
#ifndef CLI_MEASURE_RUNNER_H
#define CLI_MEASURE_RUNNER_H

#include "measure/meter.h"
#include "measure/switching.h"

typedef struct runner runner;

/* Returns false to end the run. */
typedef bool interval_listener(runner *r, void *context);

/* Start from {.schedule, .subject}, and set the next five if they are wanted. */
struct runner {
    schedule *schedule;
    subject subject;
    uint64_t timeout_ns, interval_ns;
    interval_listener *on_interval;
    void *context;
    bool times_all_work; /* wall time is partial if the command leaves a process running */

    meter *meter;
    size_t pass;
    const program *program; /* that is running, as the meter wrapped it */
    pid_t child;            /* or 0 */
    run_end end;
    bool has_ended, timed_out;
    uint64_t begun_ns, previous_take_ns, take_ns;
    int failure_status; /* to exit with after an error */

    switching switching;
    bool is_off, was_off; /* now, and between the last two takes */
    uint64_t on_ns;       /* of this run, as of the last take */
};

/* Call it before the meter is opened, and close r->switching.control in the end. */
int runner_set_switching(runner *r, const switching_options *given, hwtally_error *err);

/* Close the runner even after a failure. */
int runner_open(runner *r, bool is_strict, hwtally_error *err);
void runner_close(runner *r);

/* With no program, it runs until a signal, the timeout or the end of the process. */
int runner_run(runner *r, const program *p, size_t pass, hwtally_error *err);

/*
 * The two ends of runner_run, for a caller that watches the program itself, and polls the meter.
 * After a start that succeeded, finish once launcher_fd is readable or the program has been killed.
 */
int runner_start(runner *r, const program *p, size_t pass, hwtally_error *err);
int runner_finish(runner *r, hwtally_error *err);

/* Fills in one value for each event of the pass, as of the end or the latest interval. */
void runner_values(const runner *r, span since, size_t part, hwtally_value *values,
                   meter_part *description);

/* Writes how a run ended, such as "exited with status 2". */
void describe_end(char *out, size_t size, const run_end *end);

#endif
