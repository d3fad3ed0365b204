// The entry points of nbor.h check their pointers, call the context, and turn exceptions into
// statuses.
#include "nbor.h"

#include <cstddef>
#include <cstdio>

#include "capi/autotune.hpp"
#include "capi/backends.hpp"
#include "capi/shared/sized_structs.hpp"
#include "capi/transfers.hpp"
#include "lib/base/error.hpp"
#include "src/cpu/runtime/forks.hpp"
#include "src/cpu/runtime/kernels.hpp"

struct nbor_context : nbor::Context {
    using Context::Context;
};

namespace {

using namespace nbor;

// This is not a std::string, so that running out of memory can be reported too.
thread_local char last_error[1024];

nbor_status report(nbor_status status, const char *message) {
    std::snprintf(last_error, sizeof last_error, "%s", message);
    return status;
}

template <class Call>
nbor_status guarded(const Call &call) noexcept {
    try {
        call();
        return NBOR_OK;
    } catch (const Error &error) {
        return report(error.status(), error.what());
    } catch (const InvalidStruct &error) {
        return report(NBOR_INVALID_ARGUMENT, error.what());
    } catch (const std::bad_alloc &) {
        return report(NBOR_OUT_OF_MEMORY, "the host is out of memory");
    } catch (const std::exception &error) {
        return report(NBOR_INTERNAL_ERROR, error.what());
    }
}

template <class Call>
nbor_status with(nbor_context *context, const Call &call) noexcept {
    if (!context)
        return report(NBOR_INVALID_ARGUMENT, "context is NULL; get one from nbor_init");
    const nbor_status status = guarded(call);
    context->leave();
    return status;
}

// This wraps the calls that replace the list. Whatever makes one fail, the old list is gone.
template <class Call>
nbor_status building(nbor_context *context, const nbor_system *system, const Call &call) noexcept {
    const nbor_status status = with(context, [&] { call(read_struct(system, "system")); });
    if (status != NBOR_OK && context)
        context->forget_results();
    return status;
}

nbor_status get_list(nbor_context *context, int32_t memory, nbor_list *list, bool outer) {
    return with(context, [&] {
        require_memory(memory, "memory");
        // Programs from before row_order were promised every row of the image vectors.
        context->note_reader(check_struct(list, "list") <= offsetof(nbor_list, row_order));
        write_struct(list, context->list(memory, outer), "list");
    });
}

nbor_status analyze(AnalysisKind kind, nbor_context *context, const nbor_system *system,
                    nbor_analysis *analysis) {
    return with(context, [&] {
        nbor_analysis read = read_struct(analysis, "analysis");
        read.clusters = context->analyze(kind, read_struct(system, "system"), read);
        if (kind == AnalysisKind::clusters)
            write_struct(analysis, read, "analysis");
    });
}

Space &space_of(nbor_context *context, int32_t memory) {
    require_memory(memory, "memory");
    return context->backend_of(memory).space();
}

template <size_t count>
const char *name_of(int32_t value, const char *const (&names)[count]) {
    return value >= 0 && static_cast<size_t>(value) < count ? names[value] : "unknown";
}

} // namespace

nbor_status nbor_init(const nbor_options *options, nbor_context **context) {
    return guarded([&] {
        require(context != nullptr, "context is NULL; pass the address of a pointer");
        *context = nullptr;
        *context = new nbor_context(read_struct(options, "options"));
    });
}

void nbor_free(nbor_context *context) {
    delete context;
}

nbor_status nbor_build(nbor_context *context, const nbor_system *system) {
    return building(context, system, [&](const nbor_system &read) { context->update(read, true); });
}

nbor_status nbor_get(nbor_context *context, int32_t memory, nbor_list *list) {
    return get_list(context, memory, list, false);
}

nbor_status nbor_get_outer(nbor_context *context, int32_t memory, nbor_list *list) {
    return get_list(context, memory, list, true);
}

nbor_status nbor_export(nbor_context *context, nbor_export_target *target) {
    nbor_export_target read{};
    const nbor_status status = with(context, [&] {
        read = read_struct(target, "target");
        export_list(*context, read);
    });
    if (status == NBOR_OK || status == NBOR_TOO_SMALL)
        write_struct(target, read, "target");
    return status;
}

nbor_status nbor_set_options(nbor_context *context, const nbor_options *options) {
    return with(context, [&] { context->set_options(read_struct(options, "options")); });
}

nbor_status nbor_set_cutoff(nbor_context *context, double cutoff, double skin) {
    return with(context, [&] {
        nbor_options options = context->options();
        options.cutoff = cutoff;
        options.skin = skin;
        context->set_options(options);
    });
}

nbor_status nbor_set_stream(nbor_context *context, void *stream) {
    return with(context, [&] { context->set_stream(stream); });
}

nbor_status nbor_shrink(nbor_context *context) {
    return with(context, [&] { context->shrink(); });
}

nbor_status nbor_check(nbor_context *context, const nbor_system *system, int32_t *stale) {
    return with(context, [&] {
        require(stale != nullptr, "stale is NULL");
        *stale = 1;
        *stale = context->is_stale(read_struct(system, "system")) ? 1 : 0;
    });
}

nbor_status nbor_update(nbor_context *context, const nbor_system *system, int32_t *rebuilt) {
    bool built = false;
    const nbor_status status = building(
        context, system, [&](const nbor_system &read) { built = context->update(read, false); });
    if (rebuilt)
        *rebuilt = built ? 1 : 0;
    return status;
}

nbor_status nbor_enqueue(nbor_context *context, const nbor_system *system, int32_t force) {
    return with(context, [&] { context->enqueue(read_struct(system, "system"), force != 0); });
}

nbor_status nbor_enqueue_export(nbor_context *context, const nbor_export_target *target) {
    return with(context, [&] { enqueue_export(*context, read_struct(target, "target")); });
}

nbor_status nbor_wait(nbor_context *context) {
    return with(context, [&] { context->wait(); });
}

nbor_status nbor_get_tiles(nbor_context *context, int32_t memory, nbor_tiles *tiles) {
    return with(context, [&] {
        require_memory(memory, "memory");
        write_struct(tiles, context->tiles(memory), "tiles");
    });
}

nbor_status nbor_pack(nbor_context *context, const nbor_packing *packing) {
    return with(context, [&] { pack(*context, read_struct(packing, "packing"), false); });
}

nbor_status nbor_add_packed(nbor_context *context, const nbor_packing *packing) {
    return with(context, [&] { pack(*context, read_struct(packing, "packing"), true); });
}

nbor_status nbor_pack_positions(nbor_context *context, const nbor_system *system, int32_t precision,
                                void *packed) {
    return with(context, [&] {
        pack_positions(*context, read_struct(system, "system"), precision, packed);
    });
}

nbor_status nbor_count_neighbors(nbor_context *context, const nbor_system *system,
                                 nbor_analysis *analysis) {
    return analyze(AnalysisKind::counts, context, system, analysis);
}

nbor_status nbor_histogram(nbor_context *context, const nbor_system *system,
                           nbor_analysis *analysis) {
    return analyze(AnalysisKind::histogram, context, system, analysis);
}

nbor_status nbor_find_clusters(nbor_context *context, const nbor_system *system,
                               nbor_analysis *analysis) {
    return analyze(AnalysisKind::clusters, context, system, analysis);
}

nbor_status nbor_build_index(nbor_context *context, const nbor_system *system) {
    return building(context, system, [&](const nbor_system &read) { context->build_index(read); });
}

nbor_status nbor_search(nbor_context *context, const nbor_system *points) {
    return with(context, [&] {
        context->forget_list();
        context->search(read_struct(points, "points"));
    });
}

nbor_status nbor_build_tree(nbor_context *context, const nbor_system *system,
                            const nbor_tree_request *request) {
    return with(context, [&] {
        context->forget_tree();
        context->build_tree(read_struct(system, "system"),
                            request ? read_struct(request, "request") : nbor_tree_request{});
    });
}

nbor_status nbor_get_tree(nbor_context *context, int32_t memory, nbor_tree *tree) {
    return with(context, [&] {
        require_memory(memory, "memory");
        write_struct(tree, context->tree(memory), "tree");
    });
}

nbor_status nbor_get_cells(nbor_context *context, int32_t memory, nbor_cells *cells) {
    return with(context, [&] {
        require_memory(memory, "memory");
        write_struct(cells, context->cells(memory), "cells");
    });
}

nbor_status nbor_reorder(nbor_context *context, const nbor_reordering *reordering) {
    return with(context, [&] { reorder(*context, read_struct(reordering, "reordering")); });
}

nbor_status nbor_allocate(nbor_context *context, int32_t memory, int64_t bytes, void **pointer) {
    return with(context, [&] {
        require(pointer != nullptr, "pointer is NULL");
        *pointer = nullptr;
        require(bytes >= 0, "bytes is ", bytes, "; it must not be negative");
        *pointer = space_of(context, memory).allocate(bytes);
    });
}

nbor_status nbor_deallocate(nbor_context *context, int32_t memory, void *pointer) {
    return with(context, [&] {
        if (pointer)
            space_of(context, memory).deallocate(pointer);
    });
}

nbor_status nbor_copy(nbor_context *context, int32_t destination_memory, void *destination,
                      int32_t source_memory, const void *source, int64_t bytes) {
    return with(context, [&] {
        require_memory(destination_memory, "destination_memory");
        require_memory(source_memory, "source_memory");
        require(bytes >= 0, "bytes is ", bytes, "; it must not be negative");
        require(bytes == 0 || (destination && source), "destination or source is NULL");
        Space &space = space_of(context, larger(destination_memory, source_memory));
        space.copy(destination_memory, destination, source_memory, source, bytes);
        space.wait();
    });
}

nbor_status nbor_available_bytes(nbor_context *context, int32_t memory, int64_t *bytes) {
    return with(context, [&] {
        require(bytes != nullptr, "bytes is NULL");
        *bytes = space_of(context, memory).available_bytes();
    });
}

nbor_status nbor_autotune(nbor_context *context, const nbor_system *system, nbor_options *tuned) {
    return building(context, system, [&](const nbor_system &read) {
        nbor_options result = tuned ? read_struct(tuned, "tuned") : nbor_options{};
        autotune(*context, read);
        const nbor_options best = context->options();
        result.cell_size = best.cell_size;
        result.leaf_size = best.leaf_size;
        result.group_size = best.group_size;
        result.block_size = best.block_size;
        if (tuned)
            write_struct(tuned, result, "tuned");
    });
}

nbor_status nbor_get_statistics(nbor_context *context, nbor_statistics *statistics) {
    return with(context, [&] { write_struct(statistics, context->statistics(), "statistics"); });
}

void nbor_release_threads(void) {
    cpu::release_threads();
}

const char *nbor_last_error(void) {
    return last_error;
}

#define NBOR_TEXT(major, minor, patch) #major "." #minor "." #patch
#define NBOR_EXPANDED_TEXT(...) NBOR_TEXT(__VA_ARGS__)

const char *nbor_version(void) {
    return NBOR_EXPANDED_TEXT(NBOR_VERSION_MAJOR, NBOR_VERSION_MINOR, NBOR_VERSION_PATCH);
}

nbor_status nbor_query_backend(int32_t backend, int32_t *devices) {
    int32_t count = 0;
    const nbor_status status = guarded([&] {
        require(backend >= NBOR_AUTO && backend <= NBOR_REFERENCE, "backend is ", backend,
                "; it must be one of NBOR_AUTO to NBOR_REFERENCE");
        count = count_devices(backend);
    });
    if (devices)
        *devices = count;
    return status;
}

nbor_status nbor_describe_gpu(int32_t backend, int32_t gpu, const char **description) {
    thread_local char text[512];
    return guarded([&] {
        require(description != nullptr, "description is NULL");
        *description = "";
        std::snprintf(text, sizeof text, "%s", describe_gpu(backend, gpu).c_str());
        *description = text;
    });
}

nbor_status nbor_query_instruction_set(int32_t instruction_set) {
    return guarded([&] {
        require(instruction_set >= 0 && instruction_set <= NBOR_NEON, "instruction_set is ",
                instruction_set, "; it must be 0, or one of NBOR_PORTABLE to NBOR_NEON");
        cpu::kernels_for(instruction_set);
    });
}

const char *nbor_backend_name(int32_t backend) {
    return name_of(backend, {"auto", "cpu", "cuda", "hip", "reference"});
}

const char *nbor_instruction_set_name(int32_t instruction_set) {
    return name_of(instruction_set, {"unknown", "portable", "sse4", "avx2", "avx512", "neon"});
}
