/* nbor_mpi: nbor for MPI programs. It follows the conventions at the top of nbor.h.
 *
 * A program with a halo of its own needs only nbor_mpi_share_node, nbor_mpi_init and
 * nbor_mpi_check. One without gets its domains and ghosts here too. Each step is then
 *
 *     nbor_mpi_forward(mpi, &system, &x, 1);                    move the ghosts
 *     nbor_mpi_check(mpi, context, &system, &stale);
 *     if (stale) {
 *         nbor_mpi_plan_migration(mpi, &system, NBOR_MPI_KEEP_CUTS, &system.count);
 *         ... grow the arrays to system.count ...
 *         nbor_mpi_migrate(mpi, x_tags_and_v, 3);
 *         nbor_mpi_plan_ghosts(mpi, &system, cutoff + skin, &system.ghost_count);
 *         ... grow the arrays to system.count + system.ghost_count ...
 *         nbor_mpi_forward(mpi, &system, x_and_tags, 2);
 *         nbor_build(context, &system);
 *     }
 *     ... forces on owned particles and ghosts, from an NBOR_HALF list ...
 *     nbor_mpi_reverse(mpi, &f, 1);
 *
 * Calls are collective unless they say otherwise. If one fails on any rank, every rank returns the
 * status and the message of the lowest such rank, no result is written, and the handle stays
 * usable. Only a NULL handle, MPI_COMM_NULL and NBOR_MPI_ERROR cannot be shared in this way.
 * MPI is called from the calling thread alone, but both libraries run OpenMP threads: start MPI
 * with MPI_THREAD_FUNNELED or more, or set `threads` to 1 in both kinds of options.
 */
#ifndef NBOR_MPI_H
#define NBOR_MPI_H

#include <mpi.h>

#include "nbor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Constants. Their values never change. ---- */

/* A status beside those of nbor.h: a call to MPI failed. Other ranks may be waiting, so abort. */
enum { NBOR_MPI_ERROR = 100 };

/* Where the cuts between domains go. They are fractions of the cell, and follow it. */
enum {
    NBOR_MPI_KEEP_CUTS = 0, /* where they are; the first time, as NBOR_MPI_BY_COUNT */
    NBOR_MPI_BY_COUNT = 1,  /* equally many particles on each rank */
    NBOR_MPI_BY_LENGTH = 2  /* equal parts of the cell, or on an open axis of the occupied span */
};

/* Types of an array's components. The first two equal NBOR_F64 and NBOR_F32. */
enum { NBOR_MPI_F64 = 0, NBOR_MPI_F32 = 1, NBOR_MPI_I32 = 2, NBOR_MPI_I64 = 3, NBOR_MPI_BYTES = 4 };

/* What happens to a value when its particle is wrapped, or copied to a ghost, S cells away. */
enum {
    NBOR_MPI_PLAIN = 0,    /* nothing */
    NBOR_MPI_POSITION = 1, /* F64 or F32: it gains (S0 * a + S1 * b) + S2 * c */
    NBOR_MPI_IMAGE = 2     /* I32: it loses S, so that position + image * cell stays */
};

/* How device arrays reach MPI. To get them directly, it needs their GPU to be the current one. */
enum {
    NBOR_MPI_ASK = 0,    /* directly if Open MPI 5 or later supports the backend, else staged */
    NBOR_MPI_STAGED = 1, /* through host buffers */
    NBOR_MPI_DIRECT = 2  /* as device pointers: the MPI is GPU-aware */
};

/* ---- Structs ---- */

typedef struct nbor_mpi_context nbor_mpi_context;

typedef struct nbor_mpi_options {
    uint64_t struct_size;

    /* As in nbor_options, for packing and unpacking. */
    int32_t backend;
    int32_t threads;
    void *stream;
    int32_t gpu;

    int32_t gpu_transport; /* 0: NBOR_MPI_ASK */

    /* The fields from here on must be the same on all ranks. */

    int32_t grid[3]; /* ranks along each axis; 0 chooses from where the particles are */

    /* Nonzero: nbor_mpi_forward and nbor_mpi_reverse talk to neighbors alone, without the small
     * reduction that shares errors. They return NBOR_OK, and the next other collective call on the
     * handle returns their error on all ranks. Until then the values they wrote may be wrong.
     * nbor_mpi_free drops such an error. */
    int32_t defer_errors;

    /* Particles are wrapped to between corner and corner + 1 rows; -0.5 centres the cell on 0. */
    double corner[3];

    int64_t max_message_bytes; /* longer messages are split; 0 and at most: 2^31 - 1 */
} nbor_mpi_options;

/* One of the caller's per-particle arrays. The arrays of a call travel in one message, must not
 * overlap, and lie in one memory space. Ranks must agree on all from `type` on. In a C array of
 * these, the first one's struct_size is the distance from one to the next. */
typedef struct nbor_mpi_array {
    uint64_t struct_size;

    void *data;       /* may be NULL where there are no particles */
    int64_t stride;   /* bytes from particle to particle; 0: packed */
    int64_t capacity; /* particles that fit, to get NBOR_TOO_SMALL for too few; 0: not checked */
    int32_t memory;   /* 0: NBOR_HOST */

    int32_t type;       /* 0: NBOR_MPI_F64 */
    int32_t components; /* side by side, per particle; 0: 1 */
    int32_t kind;       /* 0: NBOR_MPI_PLAIN */
    /* Of a position or image: the axis, from 0, of its first component. Separate x, y and z are
     * three arrays, with 0, 1 and 2. Components past the last axis (the w of xyzw) are plain. */
    int32_t first_axis;
    int32_t reserved; /* 0 */
} nbor_mpi_array;

/* This rank's part of its node. */
typedef struct nbor_mpi_share {
    uint64_t struct_size;

    int32_t node_rank; /* from 0 */
    int32_t node_ranks;
    int32_t gpus;       /* that this rank sees; 0 for host backends */
    int32_t gpu_ranks;  /* ranks of the node with the same device number; 0 without a GPU */
    int64_t host_bytes; /* this rank's share of each memory */
    int64_t device_bytes;
} nbor_mpi_share;

typedef struct nbor_mpi_statistics {
    uint64_t struct_size;

    /* Of the last nbor_mpi_plan_migration. This rank owns the wrapped positions x with
     * lower[a] <= axes[a] . x < upper[a]. That is in rows on a periodic axis; on an open one it is
     * a length, and the outer bounds are infinite. */
    int32_t grid[3];
    int32_t coordinates[3]; /* of this rank in the grid, from 0 */
    double axes[3][3];
    double lower[3];
    double upper[3];
    int64_t count;         /* owned by this rank */
    int64_t largest_count; /* on any rank */
    int64_t departures;    /* from this rank */

    /* Of the last nbor_mpi_plan_ghosts. */
    int64_t ghost_count;
    int64_t neighbors; /* other ranks that this one exchanges ghosts with */

    /* Since nbor_mpi_init. */
    int64_t messages;   /* sent to other ranks, empty ones included */
    int64_t bytes;      /* in those messages */
    int64_t reductions; /* for errors, the stale check and cuts */
} nbor_mpi_statistics;

/* ---- For every MPI program ---- */

/* Call before nbor_init. Spreads the ranks of each node over its GPUs and divides 80% of the
 * available memory among them: sets options->gpu and options->max_bytes, each only if it is 0.
 * share may be NULL. */
NBOR_API nbor_status nbor_mpi_share_node(MPI_Comm comm, nbor_options *options,
                                         nbor_mpi_share *share);

/* Works on its own copy of comm. options may be NULL. On failure *mpi is NULL. */
NBOR_API nbor_status nbor_mpi_init(MPI_Comm comm, const nbor_mpi_options *options,
                                   nbor_mpi_context **mpi);

/* Call before MPI_Finalize. Accepts NULL. After NBOR_MPI_ERROR it waits for no other rank. */
NBOR_API void nbor_mpi_free(nbor_mpi_context *mpi);

/* nbor_check with system.subdomain set, in one reduction: *stale is 1 on all ranks if any rank's
 * list is stale. Move the ghosts first, and wrap particles only before a build. */
NBOR_API nbor_status nbor_mpi_check(nbor_mpi_context *mpi, nbor_context *context,
                                    const nbor_system *system, int32_t *stale);

/* Makes any status collective, as in nbor_mpi_agree(mpi, nbor_build(context, &system), NULL).
 * message says what failed; NULL: nbor_last_error(). */
NBOR_API nbor_status nbor_mpi_agree(nbor_mpi_context *mpi, nbor_status status, const char *message);

/* ---- Domains and ghosts ----
 * Of a system, these calls read the count, the owned positions, the axes and the cell. Axes are
 * NBOR_OPEN or NBOR_THROUGH_GHOSTS. Dimensions, axes and cell must be the same on all ranks. */

/* Finds the owner of each particle, wherever it is now, and sets *count to the number that this
 * rank will own. It ends the plan of ghosts. */
NBOR_API nbor_status nbor_mpi_plan_migration(nbor_mpi_context *mpi, const nbor_system *system,
                                             int32_t cuts, int64_t *count);

/* Moves arrays by that plan, in place, and wraps positions into the cell. Each needs room for the
 * larger of the old and the new count. Pass every array once, the positions too, in one call or in
 * several. Arrivals, or else the last particles, take the places of those that left. */
NBOR_API nbor_status nbor_mpi_migrate(nbor_mpi_context *mpi, const nbor_mpi_array *arrays,
                                      int32_t array_count);

/* Plans ghosts for every particle and periodic image within range of this rank's particles, and
 * sets *ghost_count. range is the longest pair cutoff plus the skin; the largest of all ranks is
 * used. Owned particles may be reordered before this call, and may have left their domain by up
 * to range. Afterwards their number and order must stay. */
NBOR_API nbor_status nbor_mpi_plan_ghosts(nbor_mpi_context *mpi, const nbor_system *system,
                                          double range, int64_t *ghost_count);

/* Copies the owners' values to their ghosts, which follow the owned particles in each array.
 * system gives the present cell. If no array is a position, system may be NULL. With a periodic
 * axis, an array of the system's own positions must be an NBOR_MPI_POSITION. */
NBOR_API nbor_status nbor_mpi_forward(nbor_mpi_context *mpi, const nbor_system *system,
                                      const nbor_mpi_array *arrays, int32_t array_count);

/* Adds the ghosts' values to their owners', in a fixed order. Arrays are plain F64 or F32. The
 * ghosts keep their values. */
NBOR_API nbor_status nbor_mpi_reverse(nbor_mpi_context *mpi, const nbor_mpi_array *arrays,
                                      int32_t array_count);

/* ---- Queries. They are not collective. ---- */

NBOR_API nbor_status nbor_mpi_get_statistics(nbor_mpi_context *mpi,
                                             nbor_mpi_statistics *statistics);

/* The message of this thread's last failed nbor_mpi call, valid until its next one. Never NULL. */
NBOR_API const char *nbor_mpi_last_error(void);

/* ---- For bindings: the same calls with a Fortran communicator ---- */

NBOR_API nbor_status nbor_mpi_share_node_f(MPI_Fint comm, nbor_options *options,
                                           nbor_mpi_share *share);
NBOR_API nbor_status nbor_mpi_init_f(MPI_Fint comm, const nbor_mpi_options *options,
                                     nbor_mpi_context **mpi);

#ifdef __cplusplus
}
#endif

#endif
