/* What the steps share to make one call on the CPU backend and the reference. */
#ifndef NBOR_FUZZ_BOTH_H
#define NBOR_FUZZ_BOTH_H

#include "trial.h"

enum { MOST_ENTRIES_READ = 8000, COST_OF_AN_ENTRY = 15 };

typedef nbor_status Call(nbor_context *context, const nbor_system *system);

/* Traces the status, which must not be an internal error or lack a message. */
nbor_status noted(nbor_status status);

/* Backends need different amounts of memory, so one alone may be refused for that. */
bool is_over_budget(nbor_status status);

/* For each status of a call that asks should_stop: it is interrupted exactly if that said so. */
bool was_stopped(Trial *trial, nbor_status status);

/* Gives both runs the trial's options, if those have changed and are accepted. */
void send_options(Trial *trial);

/* Takes the reference's work on the scene from the budget, if that has enough. */
bool affords(Trial *trial, const Scene *scene);

/* A failed call leaves no list. */
void drop_lists(Trial *trial, Call *call);

/* Returns whether both succeeded. */
bool call_both(Trial *trial, Call *call, const Scene *scene);

/* The entries of the run's rows or tiles, or -1 if it has neither. */
int64_t entry_count(Run *run);

/* Points to search the sources with, after a call_build_index if there are none. Their own
 * `sources` is NULL if that failed. */
Scene points_to_search(Trial *trial, int choice, Random *random);

#endif
