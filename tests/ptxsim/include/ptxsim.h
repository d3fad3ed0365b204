/* Lets a program profile a stretch of its own work. Both calls first wait for the device. */
#ifndef PTXSIM_H
#define PTXSIM_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxsim_totals {
    double ptx_instructions;  /* executed by warps: counted */
    double sass_instructions; /* executed by warps: estimated */
    double fp64_instructions; /* among the second */
    double sectors_read, sectors_written, atomics, bank_conflicts;
    double model_seconds;        /* a model, never a measurement */
    double scaled_model_seconds; /* the same, if every kernel had `scale` times the work */
    int launches, synchronizations, allocations, copies, fills;
    int busiest_registers; /* of the kernel with the most instructions */
    double busiest_occupancy;
    double busiest_local_requests; /* on the stack, spills included: estimated */
    int busiest_stack_bytes;       /* for each thread; 0 proves that nothing spills */
} ptxsim_totals;

void ptxsim_begin(void);

/* Prints to stdout at a detail of 1 to 3, as for PTXSIM_PROFILE, or nothing at 0. */
ptxsim_totals ptxsim_end(int detail, double scale);

#ifdef __cplusplus
}
#endif

#endif
