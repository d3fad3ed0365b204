#include "capi/context.hpp"

#include <utility>

#include "capi/backends.hpp"
#include "lib/base/error.hpp"

namespace nbor {
namespace {

bool is_gpu(int32_t backend) {
    return backend == NBOR_CUDA || backend == NBOR_HIP;
}

} // namespace

Context::Context(const nbor_options &options) : settings_(std::make_unique<Settings>(options)) {
    host_.backend = make_backend(is_gpu(options.backend) ? NBOR_CPU : options.backend, options);
    host_.backend->configure(*settings_);
    if (is_gpu(options.backend))
        start_gpu(options.backend);
}

void Context::start_gpu(int32_t backend) {
    device_.backend = make_backend(backend, settings_->options);
    device_.backend->configure(*settings_);
    gpu_backend_ = backend;
}

nbor_options Context::options() const {
    nbor_options options = settings_->options;
    options.type_cutoffs = options.type_count > 0 ? settings_->type_cutoffs.data() : nullptr;
    return options;
}

void Context::set_options(const nbor_options &options) {
    auto settings = std::make_unique<Settings>(options);
    require(options.backend == settings_->options.backend && options.gpu == settings_->options.gpu,
            "options.backend and options.gpu cannot change; make another context");
    // Entering the host's space refuses an instruction set that the processor lacks.
    host_.backend->space().enter(options);
    host_.backend->space().leave();
    // Work on the old stream must end first, because the new stream will use the same storage.
    if (queued_ && options.stream != settings_->options.stream)
        backend_of(NBOR_DEVICE).space().wait();
    settings_ = std::move(settings);
    for (const Side *side : {&host_, &device_})
        if (side->backend)
            side->backend->configure(*settings_);
}

Backend &Context::backend_of(int32_t memory) {
    Side &side = side_of(memory);
    if (!side.backend)
        start_gpu(first_gpu_backend());
    if (!side.entered)
        side.backend->space().enter(settings_->options);
    side.entered = true;
    return *side.backend;
}

void Context::leave() noexcept {
    for (Side *side : {&host_, &device_})
        if (std::exchange(side->entered, false))
            side->backend->space().leave();
}

int32_t Context::memory_to_build_in(const Input &input) const {
    const int32_t backend = settings_->options.backend;
    return backend == NBOR_AUTO ? input.memory : is_gpu(backend) ? NBOR_DEVICE : NBOR_HOST;
}

Mirror &Context::mirror_in(int32_t memory, std::optional<Mirror> &mirror, Lifetime lifetime) {
    Space &gpu = backend_of(NBOR_DEVICE).space();
    if (!mirror)
        mirror.emplace(backend_of(memory).pool(), gpu, lifetime);
    return *mirror;
}

Input Context::moved_to(int32_t memory, const Input &input) {
    return input.memory == memory ? input : mirror_in(memory, side_of(memory).input).copy(input);
}

void Context::forget_copies() {
    copied_lists_ = {};
    copied_tiles_ = {};
    cells_ = {};
}

void Context::forget_list() {
    has_list_ = false;
    has_positions_ = has_sources_;
    copied_lists_ = {};
}

void Context::forget_results() {
    has_list_ = has_positions_ = has_sources_ = false;
    forget_copies();
}

// Calls build(backend, input, fresh). Storage left from earlier systems must not push this one over
// max_bytes, so a refused build is tried again with an empty pool.
template <class Build>
void Context::build_with(const nbor_system &system, Role role, const Build &build) {
    bool fresh = !has_list_;
    forget_results();
    const Input input = make_input(system, *settings_, role);
    const int32_t memory = memory_to_build_in(input);
    Backend &backend = backend_of(memory);
    fresh = fresh || memory != built_in_;
    built_in_ = memory;
    built_options_ = settings_->options;
    has_built_ = true;
    has_one_plain_set_ = role == Role::both && !input.has_ghosts() && !input.exclusions;
    if (backend.pool().is_over_limit())
        backend.release_storage();
    const bool held_storage = backend.pool().held() > 0;
    try {
        build(backend, moved_to(memory, input), fresh);
    } catch (const OverBudget &) {
        if (!held_storage)
            throw;
        backend.release_storage();
        build(backend, moved_to(memory, input), true);
    }
    has_positions_ = true;
}

bool Context::update(const nbor_system &system, bool force) {
    // Queued steps report their errors first, or a rebuild would hide that they ran on empty lists.
    if (!force && has_list_ && may_have_changed())
        wait();
    bool rebuilt = false;
    build_with(system, Role::both, [&](Backend &backend, const Input &input, bool fresh) {
        rebuilt = backend.update(input, force || fresh);
    });
    has_list_ = true;
    return rebuilt;
}

void Context::build_index(const nbor_system &system) {
    build_with(system, Role::sources,
               [](Backend &backend, const Input &input, bool) { backend.build_index(input); });
    has_sources_ = true;
}

void Context::require_sources(const char *call) const {
    if (!has_sources_)
        fail(NBOR_NO_LIST, call,
             " has no particles to search: call nbor_build_index, with no "
             "other build or update after it");
}

void Context::search(const nbor_system &points) {
    require_sources("nbor_search");
    const Input input = make_input(points, *settings_, Role::points);
    built_options_ = settings_->options;
    backend_of(built_in_).search(moved_to(built_in_, input));
    has_list_ = true;
}

int64_t Context::analyze(AnalysisKind kind, const nbor_system &system,
                         const nbor_analysis &analysis) {
    const Role role = analysis.two_sets ? Role::points : Role::both;
    // A request that is refused leaves the list as it is.
    const Input given = make_input(system, *settings_, role);
    const AnalysisRequest request(kind, analysis, *settings_, given);
    int64_t clusters = 0;
    const auto run = [&](Backend &backend, const Input &input, bool = false) {
        Space &copier = backend_of(larger(built_in_, request.memory)).space();
        clusters = backend.analyze(input, request, copier);
    };
    if (!analysis.two_sets) {
        build_with(system, role, run);
        forget_list();
        return clusters;
    }
    require_sources("analysis.two_sets");
    forget_list();
    run(backend_of(built_in_), moved_to(built_in_, given));
    return clusters;
}

void Context::build_tree(const nbor_system &system, const nbor_tree_request &request) {
    const nbor_tree_request filled = checked(request);
    const Input input = make_input(system, *settings_, filled);
    const int32_t memory = memory_to_build_in(input);
    trees_.at(memory) = backend_of(memory).build_tree(moved_to(memory, input), filled);
}

nbor_tree Context::tree(int32_t memory) {
    const std::optional<nbor_tree> &other =
        trees_.at(memory == NBOR_HOST ? NBOR_DEVICE : NBOR_HOST);
    std::optional<nbor_tree> &wanted = trees_.at(memory);
    if (!wanted && other)
        wanted = mirror_in(memory, side_of(memory).tree, Lifetime::lasting).copy(*other);
    if (!wanted)
        fail(NBOR_NO_LIST, "there is no tree: none was built, or the last one failed; call "
                           "nbor_build_tree");
    return *wanted;
}

bool Context::is_stale(const nbor_system &system) {
    const Input input = make_input(system, *settings_);
    if (!has_list_ || memory_to_build_in(input) != built_in_)
        return true;
    return backend_of(built_in_).is_stale(moved_to(built_in_, input));
}

void Context::enqueue(const nbor_system &system, bool force) {
    if (system.memory == NBOR_HOST) {
        update(system, force);
        return;
    }
    const Input input = make_input(system, *settings_);
    require(memory_to_build_in(input) == NBOR_DEVICE,
            "nbor_enqueue with device arrays needs a GPU backend; use nbor_update");
    if (!has_built_ || built_in_ != NBOR_DEVICE)
        fail(NBOR_NO_LIST, "nbor_enqueue needs an earlier nbor_build on the device");
    backend_of(NBOR_DEVICE).enqueue(input, force);
    forget_copies();
    queued_ = true;
}

void Context::wait() {
    if (!device_.backend)
        return;
    // Work that was queued on the device has no bearing on a list built on the host since.
    if (!may_have_changed()) {
        backend_of(NBOR_DEVICE).space().wait();
        return;
    }
    forget_copies();
    try {
        backend_of(NBOR_DEVICE).wait_for_queued();
    } catch (const Error &) {
        forget_results();
        throw;
    }
}

void Context::shrink() {
    wait();
    forget_copies();
    for (const int32_t memory : {NBOR_HOST, NBOR_DEVICE}) {
        if (!side_of(memory).backend)
            continue;
        if (memory == built_in_ && (has_list_ || has_sources_))
            shrink_results(backend_of(memory));
        else
            backend_of(memory).release_storage();
    }
}

// Memory runs out before anything moves, but a device can fail with the list half moved.
void Context::shrink_results(Backend &backend) {
    try {
        backend.shrink(has_list_);
    } catch (const Error &error) {
        if (error.status() == NBOR_DEVICE_ERROR) {
            forget_results();
            backend.release_storage();
        }
        throw;
    }
}

void Context::note_reader(bool reads_all_images) {
    if (!has_list_ || built_options_.layout == NBOR_TILES)
        return;
    if (reads_all_images && !std::exchange(has_reader_of_all_images_, true))
        copied_lists_ = {};
    if (built_options_.outputs & NBOR_IMAGES)
        backend_of(built_in_).note_reader(reads_all_images);
}

void Context::require_list() const {
    if (!has_list_)
        fail(NBOR_NO_LIST, "there is no list: none was built, or the last build or update failed; "
                           "call nbor_build");
}

void Context::require_reversible() const {
    const nbor_options &options = built_options_;
    require(options.sorted && options.pairs == NBOR_FULL,
            "target.reverse needs options.sorted, and options.pairs NBOR_FULL");
    require(has_one_plain_set_ && options.nearest == 0 && options.radius_rule != NBOR_RADIUS_OWN,
            "target.reverse needs each entry to have one: no second set, ghosts, exclusions, "
            "options.nearest or NBOR_RADIUS_OWN");
}

nbor_tiles Context::tiles(int32_t memory) {
    require_list();
    require(built_options_.layout == NBOR_TILES,
            "the list was not built with options.layout NBOR_TILES; use nbor_get");
    Backend &backend = *side_of(built_in_).backend;
    if (memory == built_in_)
        return backend.tiles();
    if (may_have_changed())
        wait();
    if (!copied_tiles_)
        copied_tiles_ = mirror_in(memory, side_of(memory).lists.at(0)).copy(backend.tiles());
    return *copied_tiles_;
}

nbor_list Context::list(int32_t memory, bool outer) {
    require_list();
    require(built_options_.layout != NBOR_TILES,
            "the list was built with options.layout NBOR_TILES, and has no rows; use "
            "nbor_get_tiles");
    Backend &backend = *side_of(built_in_).backend;
    if (memory == built_in_)
        return backend.list(outer);
    if (may_have_changed())
        wait();
    const size_t which = outer && built_options_.trim ? 1 : 0;
    std::optional<nbor_list> &copy = copied_lists_.at(which);
    if (!copy)
        copy = mirror_in(memory, side_of(memory).lists.at(which))
                   .copy(backend.list(outer), built_options_.layout == NBOR_CSR);
    return *copy;
}

nbor_cells Context::cells(int32_t memory) {
    if (!has_positions_)
        fail(NBOR_NO_LIST, "there are no cells: call nbor_build_index or nbor_build");
    if (may_have_changed())
        wait();
    std::optional<nbor_cells> &built = cells_.at(built_in_);
    if (!built)
        built = backend_of(built_in_).cells();
    std::optional<nbor_cells> &wanted = cells_.at(memory);
    if (!wanted)
        wanted = mirror_in(memory, side_of(memory).cells).copy(*built);
    return *wanted;
}

nbor_statistics Context::statistics() {
    nbor_statistics statistics{};
    if (has_built_) {
        statistics.backend = gpu_backend_; // A host backend overwrites this with its own number.
        backend_of(built_in_).describe_build(statistics);
    }
    for (const Side *side : {&host_, &device_}) {
        if (!side->backend)
            continue;
        side->backend->add_counters(statistics);
        statistics.allocations += side->backend->pool().allocations();
        (side == &host_ ? statistics.host_bytes : statistics.device_bytes) =
            side->backend->pool().held();
    }
    return statistics;
}

} // namespace nbor
