/* nbor: exact neighbor lists for particle codes.
 *
 *     nbor_options options = {.struct_size = sizeof options, .cutoff = 2.5, .skin = 0.3};
 *     nbor_system system = {.struct_size = sizeof system, .count = n, .positions = xyz,
 *                           .cell = {{L, 0, 0}, {0, L, 0}, {0, 0, L}}, .periodic = {1, 1, 1}};
 *     nbor_list list = {.struct_size = sizeof list};
 *     nbor_context *context;
 *     if (nbor_init(&options, &context) || nbor_build(context, &system) ||
 *         nbor_get(context, NBOR_HOST, &list))
 *         die(nbor_last_error());
 *     for (int64_t n = 0; n < list.rows; n++) {
 *         const int32_t i = list.row_order[n];
 *         for (int32_t k = 0; k < list.counts[i]; k++)
 *             interact(i, list.neighbors[list.offsets[i] + k * list.stride]);
 *     }
 *
 * Entry (i, j, S) is listed exactly when d2 < r * r, in double, unfused, in this order:
 *
 *     d  = (x[j] - x[i]) + ((S0 * a + S1 * b) + S2 * c)      a, b, c: the rows of the cell
 *     d2 = (dx * dx + dy * dy) + dz * dz
 *     r  = pair cutoff + skin
 *
 * Set struct_size to the size of the struct and zero the rest: zero is every field's default.
 * Structs only grow at their end. Lengths are in any one unit. Strides of input arrays are in
 * bytes, and 0 means packed. Input arrays stay the caller's and are read only during a call, or
 * when the stream reaches a call that was queued.
 * Contexts share nothing; use each from one thread at a time.
 */
#ifndef NBOR_H
#define NBOR_H

#include <stdint.h>

#define NBOR_VERSION_MAJOR 0
#define NBOR_VERSION_MINOR 2
#define NBOR_VERSION_PATCH 0

#define NBOR_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Constants. Their values never change. ---- */

typedef int32_t nbor_status;
enum {
    NBOR_OK = 0,
    NBOR_INVALID_ARGUMENT = 1,
    NBOR_OUT_OF_MEMORY = 2,
    NBOR_LIMIT_EXCEEDED = 3,
    NBOR_NO_DEVICE = 4,    /* the backend is not built in, or has no usable GPU */
    NBOR_DEVICE_ERROR = 5, /* a call to the GPU runtime failed */
    NBOR_NO_LIST = 6,      /* nothing is built yet, or the last build failed */
    NBOR_TOO_SMALL = 7,    /* nbor_export's arrays, or the storage that nbor_enqueue found */
    NBOR_UNSUPPORTED = 8,  /* not available in this library or on this processor */
    NBOR_INTERNAL_ERROR = 9,
    NBOR_INTERRUPTED = 10 /* by options.should_stop */
};

/* Backends. NBOR_AUTO builds where the positions are. NBOR_REFERENCE tests every pair. */
enum { NBOR_AUTO = 0, NBOR_CPU = 1, NBOR_CUDA = 2, NBOR_HIP = 3, NBOR_REFERENCE = 4 };

/* Search methods. Batches and nearest neighbors use the tree, whichever is asked for. So does
 * a search whose filters remove nearly all of over 2^20 candidates for each group. */
enum { NBOR_CELLS = 1, NBOR_TREE = 2 };

/* Instruction sets of NBOR_CPU. */
enum { NBOR_PORTABLE = 1, NBOR_SSE4 = 2, NBOR_AVX2 = 3, NBOR_AVX512 = 4, NBOR_NEON = 5 };

/* Which of (i, j, S) and (j, i, -S) are listed. */
enum {
    NBOR_FULL = 0,         /* both */
    NBOR_HALF = 1,         /* either; an owned-ghost pair on one rank, by tags (newton on) */
    NBOR_HALF_BY_INDEX = 2 /* i < j, or for i = j the S whose first nonzero component is
                              positive; an owned-ghost pair on both ranks (newton off) */
};

/* Layouts. In each but the last, entry k of row i is in slot offsets[i] + k * stride. */
enum {
    NBOR_ROWS = 0,       /* contiguous rows in any order, with gaps; the fastest */
    NBOR_CSR = 1,        /* rows in index order, no gaps, rows + 1 offsets */
    NBOR_PADDED = 2,     /* row-major matrix */
    NBOR_TRANSPOSED = 3, /* column-major matrix */
    NBOR_TILES = 4       /* pairs of clusters with bit masks, for vector kernels; see nbor_tiles */
};

/* Outputs, as bits. See nbor_list. */
enum {
    NBOR_SHIFTS = 1,
    NBOR_VECTORS = 2,
    NBOR_DISTANCES = 4,
    NBOR_ROW_INDICES = 8,
    NBOR_IMAGES = 16
};

/* Pair cutoffs from radii R. A pair whose r is negative is not listed. */
enum {
    NBOR_RADIUS_SUM = 1, /* (Ri + Rj) + cutoff; R may be negative */
    NBOR_RADIUS_MAX = 2, /* radius_scale * max(Ri, Rj) */
    NBOR_RADIUS_OWN = 3  /* radius_scale * Ri; full lists only */
};

/* What happens to the nearest image of an excluded pair. */
enum {
    NBOR_DROP = 0,
    NBOR_KEEP = 1,
    NBOR_MARK = 2,       /* the entry is j | level << 30, as in LAMMPS; up to 2^29 particles */
    NBOR_MOVE_TO_END = 3 /* it lies between counts[i] and total_counts[i], as in DL_POLY */
};
/* For lists with NBOR_MARK. Without it an entry is j. */
#define NBOR_ENTRY_INDEX(entry) ((entry)&0x3FFFFFFF)
#define NBOR_ENTRY_LEVEL(entry) ((int32_t)((uint32_t)(entry) >> 30))

/* Precisions and memory spaces. */
enum { NBOR_F64 = 0, NBOR_F32 = 1 };
enum { NBOR_HOST = 0, NBOR_DEVICE = 1 };

/* Axes. Through ghosts: no images are made, but the row serves exclusions and nbor_check. */
enum { NBOR_OPEN = 0, NBOR_PERIODIC = 1, NBOR_THROUGH_GHOSTS = 2 };

/* Phases of a build, as indices into nbor_statistics.seconds. */
enum {
    NBOR_PHASE_CHECK = 0,
    NBOR_PHASE_INGEST = 1,
    NBOR_PHASE_INDEX = 2,
    NBOR_PHASE_SEARCH = 3,
    NBOR_PHASE_FINISH = 4
};

/* The value of nbor_options.gpu that selects the runtime's device number n. */
#define NBOR_GPU(n) ((n) + 1)

/* NBOR_IMAGES holds shifts of up to 15 cells: the index is
 * (S0 + 15) + 31 * (S1 + 15) + 961 * (S2 + 15). Larger ones give NBOR_LIMIT_EXCEEDED. */
enum { NBOR_IMAGE_MAX_SHIFT = 15, NBOR_IMAGE_COUNT = 29791 };

/* ---- Structs ---- */

typedef struct nbor_context nbor_context;

typedef int32_t (*nbor_stop_check)(void *data);

typedef struct nbor_options {
    uint64_t struct_size;

    int32_t backend; /* 0: NBOR_AUTO */
    int32_t method;  /* NBOR_CELLS or NBOR_TREE; 0 chooses */
    int32_t threads; /* at most this many; 0: OpenMP's setting at the time of each call */
    int32_t gpu;     /* NBOR_GPU(n); 0: the device that is current when one is first needed */
    void *stream;    /* cudaStream_t or hipStream_t for all GPU work; NULL: the default stream */

    double cutoff; /* the uniform pair cutoff, or the term added by NBOR_RADIUS_SUM; else unused */
    double skin;   /* a length added to every pair cutoff, so that nbor_update can keep the list */

    int32_t pairs;      /* 0: NBOR_FULL */
    int32_t layout;     /* 0: NBOR_ROWS */
    int32_t outputs;    /* NBOR_SHIFTS and the like, ORed; 0: neighbors alone */
    int32_t sorted;     /* nonzero: order each row by (j, S) */
    int32_t inclusive;  /* nonzero: d2 <= r * r */
    int32_t index_base; /* 0 or 1; applies to indices and types, never to offsets */
    int32_t self_pairs; /* nonzero: list (i, i, 0) too */
    int32_t ghost_rows; /* nonzero: ghosts get rows too; no exclusions apply in them */

    int32_t radius_rule; /* NBOR_RADIUS_SUM, _MAX or _OWN; 0: radii are not used */
    int32_t type_count;  /* up to 16384; 0: types are not used */
    double radius_scale; /* 0: 1 */
    /* Pair cutoffs by type: a symmetric type_count x type_count table on the host, copied by the
     * call. An entry <= 0 switches that pair of types off. */
    const double *type_cutoffs;

    int32_t exclusion_actions[3]; /* for the 1-2, 1-3 and 1-4 pairs; 0: NBOR_DROP */

    /* Nonzero: nbor_get gives an inner list, filtered from the outer one with trim_skin in place
     * of skin. nbor_update filters again when needed, and searches only when the outer list is
     * stale. With trim_skin 0 the list holds exactly the pairs within the cutoff. */
    int32_t trim;
    double trim_skin; /* from 0 to skin */

    int64_t max_bytes; /* in each memory space; 0: 80% of what is available there */
    double headroom;   /* spare room when the list's storage grows, as a fraction; 0: 0.25 */

    /* Tuning. It changes the speed and the order inside rows, never the pairs. 0 chooses. */
    double cell_size;        /* a wish: cells divide the box, and extreme sizes are clamped */
    int32_t group_size;      /* particles that share their candidates, 1 to 32 */
    int32_t block_size;      /* GPU threads per block of the search: 64, 128 or 256 */
    int32_t instruction_set; /* of NBOR_CPU */
    int32_t sparse_cells;    /* nonzero: store only occupied cells, whatever the volume */
    int32_t time_gpu_phases; /* nonzero: fill nbor_statistics.seconds on GPUs too */
    int32_t leaf_size;       /* a wish for the most particles in a tree's leaf, up to 1024 */
    /* After a sort, this many builds of the same counts keep the tree's order and shape, and only
     * refit its boxes. The order inside rows then depends on earlier builds. */
    int32_t refits;

    /* k, up to 4096: each row keeps only its k nearest entries, in the order of (d2, j, S), or of
     * (j, S) with `sorted`. It needs NBOR_FULL, and no skin, trim or NBOR_MOVE_TO_END. With no
     * cutoff, type_cutoffs or radius_rule, they may be at any distance, and bodies, exclusions
     * and system.subdomain are refused. */
    int32_t nearest;

    /* The sizes of the two clusters in a tile of NBOR_TILES: 4 x 4, 4 x 8, 8 x 4, 2 x 8 or 2 x 16.
     * Both 0: 4 x 8, or 4 x 4 where a vector holds fewer than 8 floats. */
    int32_t tile_rows;
    int32_t tile_columns;

    /* On a GPU, a build sets aside storage for at least this many entries, for nbor_enqueue to grow
     * into. Each row of a matrix gets its share. Not for NBOR_TILES. */
    int64_t reserved_entries;

    /* NBOR_CPU calls should_stop(stop_data) often while it builds, searches, sums or exports, on
     * the caller's thread. Nonzero ends the call with NBOR_INTERRUPTED. It must not use this
     * context. */
    nbor_stop_check should_stop;
    void *stop_data;
} nbor_options;

typedef struct nbor_system {
    uint64_t struct_size;

    int64_t count;       /* owned particles */
    int64_t ghost_count; /* they follow the owned ones in every per-particle array */

    /* Each particle's coordinates side by side; or only x, if positions_y is given. */
    const void *positions;
    const void *positions_y;
    const void *positions_z;
    int64_t position_stride;
    int32_t precision;  /* of the positions; 0: NBOR_F64 */
    int32_t memory;     /* where every array of this struct is; 0: NBOR_HOST */
    int32_t dimensions; /* 1 to 3; 0: 3. Further axes of cell and periodic are ignored */

    int32_t periodic[3];      /* NBOR_OPEN, NBOR_PERIODIC or NBOR_THROUGH_GHOSTS */
    double cell[3][3];        /* rows a, b, c; the row of an open axis is never read */
    const double *cell_array; /* if given, 9 values per system that are used in place of cell */

    const void *tags; /* global identities; NULL: index + index_base */
    int64_t tag_stride;
    const void *radii; /* only with options.radius_rule */
    int64_t radius_stride;
    int32_t tag_bytes;    /* of tags and exclusions, 4 or 8; 0: 8 */
    int32_t radius_bytes; /* 4 for float, 8 for double; 0: as the positions */
    const int32_t *types; /* index_base to index_base + type_count - 1 */
    int64_t type_stride;
    const int32_t *bodies; /* particles of one body are not neighbors; negative: none */
    int64_t body_stride;

    /* The tags that each owned particle excludes. Under NBOR_HALF, two owned particles must name
     * each other alike. As CSR: count + 1 offsets into exclusions, and a level (1 to 3) beside each
     * tag or NULL for level 1. As rows: row i starts i * exclusion_stride bytes into exclusions. It
     * has one count (all level 1; DL_POLY) or three running totals, one per level (LAMMPS's
     * nspecial). */
    const void *exclusions;
    const int64_t *exclusion_offsets;
    const int32_t *exclusion_levels;
    int64_t exclusion_stride;
    const int32_t *exclusion_counts;
    int64_t exclusion_count_stride;
    int32_t exclusion_counts_per_row; /* 1 or 3; 0: 1 */

    /* Nonzero: other ranks hold more particles, so nbor_check allows each particle only half the
     * skin. Ghosts, or an axis through ghosts, imply it. */
    int32_t subdomain;

    /* A batch: system s holds particles system_offsets[s] up to system_offsets[s + 1], which run
     * from 0 to count. Pairs stay inside a system, and indices count through the whole batch.
     * It has no ghosts and no NBOR_IMAGES. */
    int64_t system_count;          /* 0: one system, and no batch */
    const int64_t *system_offsets; /* system_count + 1 */
    const int32_t *periodic_array; /* if given, 3 per system, 0 or 1, used in place of periodic */
} nbor_system;

/* A view of arrays that belong to the context, valid until its next build, update or nbor_shrink.
 * Outputs that were not asked for are NULL. Slots outside the rows hold no meaning. */
typedef struct nbor_list {
    uint64_t struct_size;

    int64_t rows;
    int64_t entries;             /* in all rows, those moved to the end included */
    const int32_t *counts;       /* per row */
    const int32_t *total_counts; /* counts plus the entries moved to the end; else as counts */
    const int64_t *offsets;      /* per row */
    int64_t stride;              /* slots, not bytes, from one entry of a row to the next */
    int64_t slots;               /* the length of the arrays below */
    int64_t longest_row;         /* the largest of total_counts */
    int64_t row_width;           /* slots per row in the two matrix layouts, else 0 */

    const int32_t *neighbors;   /* j */
    const int32_t *shifts;      /* S, 3 per slot */
    const void *vectors;        /* d, 3 per slot in any dimension */
    const void *distances;      /* sqrt(d2) */
    const int32_t *row_indices; /* i */
    const uint16_t *images;     /* a row of image_vectors, counted from 0 */
    /* S * cell: NBOR_IMAGE_COUNT rows of 3. nbor_build fills them all. An update need only fill
     * those of the list's own S and -S, unless the caller's nbor_list ends before row_order. */
    const void *image_vectors;

    int32_t precision; /* of vectors, distances and image_vectors: that of the positions */
    int32_t memory;    /* where every array of this struct is */

    /* For nbor_enqueue. status lies beside the list, where kernels can read it. A captured graph,
     * and the pointers above, stay good until a call changes generation. */
    const nbor_status *status;
    int64_t generation;

    /* Each row once, with index_base, in the order in which the rows lie in memory: offsets never
     * fall along it. A loop in this order is the fastest, as with LAMMPS's ilist. With NBOR_ROWS it
     * can differ from build to build on several threads. */
    const int32_t *row_order;
} nbor_list;

/* The list of NBOR_TILES. The particles stand in a spatial order, and a cluster is a run of places
 * in it. A tile pairs row cluster c with column cluster n. With I = tile_rows and J = tile_columns,
 * bit a * J + b of its mask is set exactly if the list has the entry
 *
 *     i = order[c * I + a],   j = order[n * J + b],   S = the tile's shift + wraps[i] - wraps[j]
 *
 * No mask is empty. Two tiles may name the same clusters and shift, but never the same entry.
 * Particles in order and clusters in neighbors include index_base; the formula leaves it out. The
 * arrays belong to the context, as a list's do. */
typedef struct nbor_tiles {
    uint64_t struct_size;

    int32_t tile_rows;
    int32_t tile_columns;

    int64_t particles;    /* owned and ghosts */
    int64_t places;       /* particles, rounded up to a multiple of 16 */
    const int32_t *order; /* per place: the owned particles, the ghosts, then index_base - 1 */
    /* 3 per particle, beside shifts or images: x - wraps * cell is the position that the tiles'
     * shifts refer to. An update that keeps the tiles changes only these and image_vectors. */
    const int32_t *wraps;

    int64_t clusters;      /* row clusters: the first ones, as many as hold a particle with a row */
    int64_t tiles;         /* of all row clusters */
    int64_t slots;         /* the length of the four arrays per slot */
    const int32_t *counts; /* per row cluster */
    const int64_t *offsets; /* per row cluster: its tiles are in consecutive slots from here */

    /* Per slot. Under NBOR_MARK, the pairs of each level have tiles of their own, with the level in
     * the top bits of neighbors: see NBOR_ENTRY_LEVEL. */
    const int32_t *neighbors; /* n */
    const uint32_t *masks;
    const int32_t *shifts;  /* 3 each, with NBOR_SHIFTS */
    const uint16_t *images; /* with NBOR_IMAGES, a row of image_vectors */

    /* These are as in nbor_list. Every row of image_vectors is filled. */
    const void *image_vectors;
    int32_t precision;
    int32_t memory;
    const nbor_status *status;
    int64_t generation;
} nbor_tiles;

/* An array of the caller's, and the same numbers in the order of the tiles. There, component k of
 * the particle at place p is packed[k * places + p]. */
typedef struct nbor_packing {
    uint64_t struct_size;

    int32_t memory;     /* where both arrays are */
    int32_t components; /* numbers per particle, side by side in array; 0: 1 */
    /* NBOR_F64 or NBOR_F32. If the two are the same, nbor_pack copies bits, so integers fit too. */
    int32_t precision;
    int32_t packed_precision;
    void *array;
    int64_t stride;
    void *packed;
} nbor_packing;

/* What a sum over pairs needs beside the system, and where it goes. All arrays but edges are in the
 * system's memory. */
typedef struct nbor_analysis {
    uint64_t struct_size;

    int64_t *results; /* written only if the call succeeds */
    int64_t capacity; /* elements in results; too few give NBOR_TOO_SMALL */
    /* Nonzero: the system holds points, which meet the particles that nbor_build_index took, as in
     * nbor_search. */
    int32_t two_sets;

    /* For nbor_histogram alone. */
    int32_t type_count;          /* 0: one histogram for all pairs */
    const int32_t *types;        /* per particle, index_base to index_base + type_count - 1 */
    const int32_t *source_types; /* the same for the particles of nbor_build_index */
    const double *edges;         /* bins + 1 rising distances, on the host */
    int64_t bins;

    int64_t clusters; /* set by nbor_find_clusters */
} nbor_analysis;

/* The caller's own arrays for nbor_export. Those left NULL are skipped. */
typedef struct nbor_export_target {
    uint64_t struct_size;

    int32_t memory;      /* where the arrays are; 0: NBOR_HOST */
    int32_t layout;      /* any, whatever the list's own; NBOR_ROWS gives NBOR_CSR */
    int32_t index_bytes; /* of neighbors, row_indices, shifts and counts, 4 or 8; 0: 4 */
    /* NBOR_PADDED only: slots before each row's entries. In neighbors the last one gets the row's
     * count and the others its total count. DL_POLY's list(-3:max, n) has 4. */
    int32_t leading_words;
    /* Slots from row to row (NBOR_PADDED, leading words included) or from column to column
     * (NBOR_TRANSPOSED); 0: needed_pitch. */
    int64_t pitch;
    int64_t capacity; /* slots in each per-slot array */
    /* Written to neighbors and row_indices in the unused slots of each matrix row; other outputs
     * get 0 there. NBOR_TRANSPOSED is filled in every column that capacity holds. */
    int64_t fill;

    void *neighbors;
    void *row_indices;
    void *shifts;
    void *vectors; /* these two in the precision of the list */
    void *distances;
    void *counts;       /* per row */
    void *total_counts; /* per row */
    int64_t *offsets;   /* the slot of each row's first entry; rows + 1 of them for NBOR_CSR */

    /* Set by the call, also with NBOR_TOO_SMALL. */
    int64_t needed_pitch;
    int64_t needed_capacity;

    /* Per slot, of index_bytes: the slot of (j, i, -S), counted from 0. An unused slot gets itself.
     * It needs a sorted NBOR_FULL list of one set, with no ghosts, exclusions, nearest or
     * NBOR_RADIUS_OWN. */
    void *reverse;
    int64_t *entries; /* one number, for nbor_enqueue_export alone */
} nbor_export_target;

/* Particles sorted into cells at least as wide as the largest r (or a whole axis), for codes that
 * reorder their arrays or loop over cells. Arrays belong to the context, as a list's do. Indices
 * of particles, places and cells include index_base; starts and offsets do not.
 *
 * For particle i in cell c, and j in neighbor_cells[k] with k among c's offsets, the pair's shift
 * is S = neighbor_shifts[k] + wraps[i] - wraps[j]. Each (i, j, S) within r is met exactly once. */
typedef struct nbor_cells {
    uint64_t struct_size;

    int64_t particles; /* owned and ghosts */
    int64_t owned;
    const int32_t *order;       /* place in cell order -> particle */
    const int32_t *places;      /* particle -> place in cell order */
    const int32_t *owned_order; /* order without the ghosts */
    const int32_t *wraps;       /* 3 per particle: x - wraps * cell lies in the grid */

    int64_t grid[3];     /* cells along each of the axes */
    double origin[3];    /* the grid's corner */
    double axes[3][3];   /* orthonormal rows */
    double cell_size[3]; /* along each of the axes */

    int64_t occupied;                /* cells that hold particles; only these are stored */
    const int64_t *coordinates;      /* 3 per cell, from 0: its position in the grid */
    const int32_t *starts;           /* occupied + 1: each cell's range of order, owned first */
    const int64_t *neighbor_offsets; /* occupied + 1 */
    const int32_t *neighbor_cells;   /* the cell itself is among them */
    const int32_t *neighbor_shifts;  /* 3 each */
} nbor_cells;

/* What nbor_build_tree needs beside the positions. The arrays are in the system's memory. */
typedef struct nbor_tree_request {
    uint64_t struct_size;

    const void *masses; /* from 0 to 1e100; NULL: 1 */
    int64_t mass_stride;
    const void *softenings; /* not negative; NULL: 0 */
    int64_t softening_stride;
    int32_t real_bytes; /* of both: 4 for float, 8 for double; 0: as the positions */

    int32_t leaf_size;  /* the most in a leaf wider than 2^-40 of the bounds; 0: 16 */
    int32_t group_size; /* the most particles in a group, up to 1024; 0: 32 */
    /* Nonzero: keep the order, nodes and groups of the last tree if it had these counts and sizes,
     * and compute the rest anew. */
    int32_t refit;
    double theta;              /* the opening angle; 0: 0.5 */
    int32_t skip_interactions; /* nonzero: the four arrays of interactions are NULL */
    int32_t reserved;          /* 0 */
} nbor_tree_request;

/* An octree with what a gravity code needs, summed in double, over the positions as given: no axis
 * is periodic here. Arrays belong to the context, and stay valid until its next nbor_build_tree.
 * Indices of particles and nodes include index_base; starts, ends and offsets do not. A box is
 * its lower corner and then its upper one. It is separate from the index that NBOR_TREE searches.
 */
typedef struct nbor_tree {
    uint64_t struct_size;

    int64_t particles;    /* owned and ghosts alike */
    const int32_t *order; /* place along the curve -> particle */
    double bounds[6];     /* the box of all particles */

    int64_t nodes; /* 0 without particles; else the root is the first */
    int64_t levels;
    const int32_t *level_starts;   /* levels + 1: each level's range of nodes */
    const int32_t *first_children; /* a node's children are consecutive */
    const int32_t *child_counts;   /* 0 for a leaf, else 2 to 8 */
    const int32_t *starts;         /* each node's range of order */
    const int32_t *ends;
    const double *masses;
    const double *centers;    /* of mass, 3 per node; that of the box if the node has no mass */
    const double *moments;    /* sum of m dx dy about the center, 6 per node: xx yy zz xy xz yz */
    const double *boxes;      /* tight, 6 per node */
    const double *softenings; /* the largest */
    /* l / theta + s: l is the box's longest side, s the distance from its middle to the center. */
    const double *opening_radii;

    int64_t groups;
    const int32_t *group_starts; /* groups + 1: each group's range of order */
    const double *group_boxes;   /* 6 per group */

    /* A group accepts a node that holds none of its members, and whose center is further than its
     * opening radius from the group's box. Each particle lies in exactly one of a group's accepted
     * nodes and opened leaves. */
    const int64_t *accepted_offsets; /* groups + 1 */
    const int32_t *accepted_nodes;
    const int64_t *opened_offsets; /* groups + 1 */
    const int32_t *opened_leaves;
} nbor_tree;

enum { NBOR_COPY = 0, NBOR_ADD_F64 = 1, NBOR_ADD_F32 = 2 };

/* For k < count: destination[to[k]] = source[from[k]], or += for each of the element's numbers. */
typedef struct nbor_reordering {
    uint64_t struct_size;

    int64_t count;
    int64_t element_bytes;
    int32_t memory;      /* where all four arrays are */
    int32_t operation;   /* 0: NBOR_COPY */
    const int32_t *from; /* with index_base; NULL: k */
    const int32_t *to;   /* with index_base, and no value twice; NULL: k */
    const void *source;
    int64_t source_stride;
    void *destination; /* what is written must not overlap what is read */
    int64_t destination_stride;
} nbor_reordering;

typedef struct nbor_statistics {
    uint64_t struct_size;

    /* Of the last build. */
    int32_t backend;
    int32_t method;
    int32_t instruction_set; /* 0 unless the backend is NBOR_CPU */
    int32_t lanes;           /* floats per vector, or threads per warp */
    int32_t threads;
    int32_t group_size; /* this, block_size and leaf_size can be given back as options */
    int32_t block_size;
    int32_t sparse_cells;
    int64_t grid[3]; /* of NBOR_CELLS */
    double cell_size[3];
    int64_t candidates; /* distances tested in one pass over the rows */
    int64_t entries;
    double seconds[8]; /* of the last build or update, by NBOR_PHASE_; the rest are 0 */

    /* Since nbor_init. */
    int64_t builds;    /* searches for an outer list, by any call */
    int64_t reuses;    /* updates that kept the outer list */
    int64_t trims;     /* inner lists made */
    int64_t regrowths; /* searches repeated because their storage overflowed */
    int64_t allocations;

    /* Held now. */
    int64_t host_bytes;
    int64_t device_bytes;

    /* Of the last build, if it used the tree. */
    int32_t leaf_size;
    int32_t tree_levels;
    int64_t tree_nodes;

    /* Since nbor_init: how often the particles were sorted into an index, and a tree refitted. */
    int64_t index_builds;
    int64_t refits;
} nbor_statistics;

/* ---- Building ---- */

/* On failure *context is NULL. */
NBOR_API nbor_status nbor_init(const nbor_options *options, nbor_context **context);

/* Accepts NULL. */
NBOR_API void nbor_free(nbor_context *context);

/* Always builds, and returns with the list complete. */
NBOR_API nbor_status nbor_build(nbor_context *context, const nbor_system *system);

/* Copies only if the list was built in the other memory space. */
NBOR_API nbor_status nbor_get(nbor_context *context, int32_t memory, nbor_list *list);

/* With options.trim, the list before trimming, without vectors and distances. Else as nbor_get. */
NBOR_API nbor_status nbor_get_outer(nbor_context *context, int32_t memory, nbor_list *list);

/* Writes the list into the caller's arrays. With all of them NULL, only reports the sizes. */
NBOR_API nbor_status nbor_export(nbor_context *context, nbor_export_target *target);

/* Replaces the options, all but backend and gpu, which must stay. The list can still be read, and
 * is stale. On failure the old options hold. */
NBOR_API nbor_status nbor_set_options(nbor_context *context, const nbor_options *options);

/* nbor_set_options for these two fields alone. */
NBOR_API nbor_status nbor_set_cutoff(nbor_context *context, double cutoff, double skin);

/* Replaces options.stream alone. It does not wait, and the list stays as it is, so the new stream
 * may be one that is being captured. The caller orders its work after that of the old one. */
NBOR_API nbor_status nbor_set_stream(nbor_context *context, void *stream);

/* Gives back the storage that the present list does not need, such as the width that one dense
 * frame left in a matrix, and the index and scratch of searches. The list can still be read,
 * checked and updated, but it moves and generation changes: get it and the cells anew. nbor_enqueue
 * and captured graphs need another nbor_build first. It waits for queued work, as nbor_wait does.
 * If there is no memory for the smaller copy, it fails and the list is intact. After
 * NBOR_DEVICE_ERROR there may be no list. */
NBOR_API nbor_status nbor_shrink(nbor_context *context);

/* ---- Reuse ----
 * Motion, wrapping, a new cell, grown radii and a changed count are noticed. A changed order, or
 * changed types, tags, bodies or exclusions, need nbor_build. */

/* Sets *stale to 1 if the list could miss a pair within the pair cutoff. Changes nothing. */
NBOR_API nbor_status nbor_check(nbor_context *context, const nbor_system *system, int32_t *stale);

/* Builds if the list is stale; else brings shifts, vectors and distances up to date. rebuilt may
 * be NULL. */
NBOR_API nbor_status nbor_update(nbor_context *context, const nbor_system *system,
                                 int32_t *rebuilt);

/* nbor_update, or with force nbor_build, queued on the stream: it never waits or allocates, keeps
 * the list's pointers, and can be captured in a graph. It needs device arrays, a GPU backend and
 * an earlier nbor_build with the same counts and options. On overflow or bad input all counts
 * become 0 and *list.status keeps the error until nbor_build succeeds. With host arrays it is a
 * plain nbor_update or nbor_build. */
NBOR_API nbor_status nbor_enqueue(nbor_context *context, const nbor_system *system, int32_t force);

/* nbor_export into arrays of a fixed size in the list's own memory, queued like nbor_enqueue. Only
 * its first call after a build may allocate. The layout is NBOR_CSR, or NBOR_PADDED with a pitch.
 * What does not fit is left out, and its reverse gets its own slot; counts, offsets and *entries
 * stay true. Unused slots hold fill in neighbors, their row or else the last one in row_indices,
 * and otherwise 0. After a queued error no slot is used and the counts are -1; so is *entries,
 * unless it is known and past capacity. That reports the error: the next nbor_enqueue builds. */
NBOR_API nbor_status nbor_enqueue_export(nbor_context *context, const nbor_export_target *target);

/* Waits for the stream, reports the status of queued work, and refreshes the statistics and the
 * entries, slots and longest_row that nbor_get gives. */
NBOR_API nbor_status nbor_wait(nbor_context *context);

/* ---- Tiles ----
 * With NBOR_TILES, the calls above build, keep and queue tiles. They allow no outputs but
 * NBOR_SHIFTS and NBOR_IMAGES, and no sorted, trim, nearest, NBOR_MOVE_TO_END or nbor_search. */

/* Takes the place of nbor_get. */
NBOR_API nbor_status nbor_get_tiles(nbor_context *context, int32_t memory, nbor_tiles *tiles);

/* These three are queued on the stream if their arrays are on the device. The first fills packed,
 * with 0 at places that hold no particle. The second adds packed to array. */
NBOR_API nbor_status nbor_pack(nbor_context *context, const nbor_packing *packing);
NBOR_API nbor_status nbor_add_packed(nbor_context *context, const nbor_packing *packing);

/* Packs x - wraps * cell as three components in this precision, into the system's memory. The
 * system is that of the last build or update. */
NBOR_API nbor_status nbor_pack_positions(nbor_context *context, const nbor_system *system,
                                         int32_t precision, void *packed);

/* ---- Answers that need no list ----
 * These sum over the entries that an NBOR_FULL list with the context's options would have, in
 * memory that follows the particles. An earlier list is gone. options.nearest must be 0. */

/* results[i] is the length of row i. */
NBOR_API nbor_status nbor_count_neighbors(nbor_context *context, const nbor_system *system,
                                          nbor_analysis *analysis);

/* Bin b counts the entries that a cutoff of edges[b + 1] lists and one of edges[b] does not; an
 * edge of 0 lists none. results has the shape [system][type of i][type of j][bin]. A uniform
 * cutoff plus the skin must reach the last edge. */
NBOR_API nbor_status nbor_histogram(nbor_context *context, const nbor_system *system,
                                    nbor_analysis *analysis);

/* Friends of friends: results[i] is the cluster of each particle, ghosts included. Clusters are
 * numbered from index_base, in the order of their lowest particles. Not for two sets. */
NBOR_API nbor_status nbor_find_clusters(nbor_context *context, const nbor_system *system,
                                        nbor_analysis *analysis);

/* ---- Two point sets ---- */

/* Takes a copy of the particles for nbor_search and nbor_get_cells, and builds no list; an earlier
 * list is gone. Under NBOR_RADIUS_OWN they need no radii. */
NBOR_API nbor_status nbor_build_index(nbor_context *context, const nbor_system *system);

/* Builds a list with a row i for each of `points`, and indices j into the particles that
 * nbor_build_index took; no other build or update may lie between the two. The first search sorts
 * those particles, and later ones only if they need periodic images or an r that the index was not
 * made for; the order inside rows depends on the search that sorted. `points` has its own radii,
 * types, bodies and exclusions, the particles' precision, dimensions and system_count, and no
 * ghosts; its cell and periodicity are not read. It needs NBOR_FULL and no trim, and the list is
 * always stale. */
NBOR_API nbor_status nbor_search(nbor_context *context, const nbor_system *points);

/* ---- Trees for gravity ---- */

/* Needs no cutoff if options.method is NBOR_TREE, and leaves the list as it is. request may be
 * NULL. */
NBOR_API nbor_status nbor_build_tree(nbor_context *context, const nbor_system *system,
                                     const nbor_tree_request *request);

/* Copies only if the tree was built in the other memory space. */
NBOR_API nbor_status nbor_get_tree(nbor_context *context, int32_t memory, nbor_tree *tree);

/* ---- Spatial order ---- */

/* The cells for the positions of the last nbor_build_index or list built. Not for a batch. */
NBOR_API nbor_status nbor_get_cells(nbor_context *context, int32_t memory, nbor_cells *cells);

/* Reorders any per-particle array. On the device it is queued on the stream. */
NBOR_API nbor_status nbor_reorder(nbor_context *context, const nbor_reordering *reordering);

/* ---- Memory, for callers with no GPU runtime of their own. It is outside max_bytes. ---- */

/* The block is the caller's: nbor_free does not release it. nbor_deallocate accepts NULL. */
NBOR_API nbor_status nbor_allocate(nbor_context *context, int32_t memory, int64_t bytes,
                                   void **pointer);
NBOR_API nbor_status nbor_deallocate(nbor_context *context, int32_t memory, void *pointer);

/* Runs after earlier work on the stream, and returns when the copy is complete. */
NBOR_API nbor_status nbor_copy(nbor_context *context, int32_t destination_memory, void *destination,
                               int32_t source_memory, const void *source, int64_t bytes);

/* What could be allocated now, cgroup and process limits included. */
NBOR_API nbor_status nbor_available_bytes(nbor_context *context, int32_t memory, int64_t *bytes);

/* ---- Tuning and queries ---- */

/* Times builds of this system, keeps the fastest cell_size or leaf_size, group_size and block_size,
 * and leaves the list built. tuned may be NULL; else those four of its fields are set too. */
NBOR_API nbor_status nbor_autotune(nbor_context *context, const nbor_system *system,
                                   nbor_options *tuned);

NBOR_API nbor_status nbor_get_statistics(nbor_context *context, nbor_statistics *statistics);

/* Ends the OpenMP threads that this thread's calls have used; the next call starts new ones. Call
 * it before a fork whose child runs parallel regions of its own, which would wait for them. */
NBOR_API void nbor_release_threads(void);

/* The message of this thread's last failed call, valid until its next one. Never NULL. */
NBOR_API const char *nbor_last_error(void);

/* Of the library that is loaded, such as "0.1.0". */
NBOR_API const char *nbor_version(void);

/* NBOR_OK, or why not. devices may be NULL; it gets the number of GPUs, 0 for host backends. */
NBOR_API nbor_status nbor_query_backend(int32_t backend, int32_t *devices);
NBOR_API nbor_status nbor_query_instruction_set(int32_t instruction_set);

/* A line for people: the GPU's name, architecture and memory. backend is NBOR_CUDA or NBOR_HIP, and
 * gpu is as in nbor_options. The text is valid until this thread's next such call; on failure it
 * is empty. */
NBOR_API nbor_status nbor_describe_gpu(int32_t backend, int32_t gpu, const char **description);

/* Such as "cuda" and "avx2"; "unknown" for other values. */
NBOR_API const char *nbor_backend_name(int32_t backend);
NBOR_API const char *nbor_instruction_set_name(int32_t instruction_set);

#ifdef __cplusplus
}
#endif

#endif
