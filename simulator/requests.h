/* Answering the client requests of simulated/protocol.h. */
#ifndef SIMULATOR_REQUESTS_H
#define SIMULATOR_REQUESTS_H

#include "tool.h"

/* Returns whether the request is one of ours. The running thread has made it. */
Bool answer_request(ThreadId tid, UWord *request, UWord *result);

#endif
