#ifndef XNU_INTERPOSE_H
#define XNU_INTERPOSE_H

/* Finds the functions that the model stands in front of, and watches the main thread. */
void interpose_prepare(void);

#endif
