// A context chooses the backend for each call, and copies arrays between host and device.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "capi/mirror.hpp"
#include "lib/driver/backend.hpp"

namespace nbor {

class Context {
  public:
    explicit Context(const nbor_options &options);

    // Returns the options as given, with the table of cutoffs pointing at the context's copy.
    nbor_options options() const;
    void set_options(const nbor_options &options);
    void set_stream(void *stream) { settings_->options.stream = stream; }

    // Ends a call, and makes the caller's GPU the current one again.
    void leave() noexcept;

    // After these calls there is nothing to get until a build succeeds.
    void forget_results();
    void forget_list();
    void forget_tree() { trees_ = {}; }

    bool update(const nbor_system &system, bool force);
    bool is_stale(const nbor_system &system);
    void enqueue(const nbor_system &system, bool force);
    void wait();
    void build_index(const nbor_system &system);
    void search(const nbor_system &points);
    void build_tree(const nbor_system &system, const nbor_tree_request &request);

    // Returns the number of clusters, if that is asked for.
    int64_t analyze(AnalysisKind kind, const nbor_system &system, const nbor_analysis &analysis);

    void shrink();

    // Notes whether the caller who is about to get the list may read any row of its image vectors.
    void note_reader(bool reads_all_images);
    nbor_list list(int32_t memory, bool outer);
    nbor_tiles tiles(int32_t memory);
    nbor_cells cells(int32_t memory);
    nbor_tree tree(int32_t memory);
    int32_t list_memory() const { return built_in_; }
    int32_t list_index_base() const { return built_options_.index_base; }
    // Throws unless the list is sorted, and has the reverse of each entry.
    void require_reversible() const;
    nbor_statistics statistics();
    Input input_of(const nbor_system &system) const { return make_input(system, *settings_); }

    // Returns a memory space's backend, ready for use until leave(). Starts the GPU if need be.
    Backend &backend_of(int32_t memory);

  private:
    struct Side {
        std::unique_ptr<Backend> backend;
        bool entered = false;
        // These are this side's copies of arrays from the other memory space.
        std::optional<Mirror> input, cells, tree;
        std::array<std::optional<Mirror>, 2> lists;
    };

    Side &side_of(int32_t memory) { return memory == NBOR_HOST ? host_ : device_; }
    void start_gpu(int32_t backend);
    int32_t memory_to_build_in(const Input &input) const;
    Mirror &mirror_in(int32_t memory, std::optional<Mirror> &mirror,
                      Lifetime lifetime = Lifetime::of_list);
    Input moved_to(int32_t memory, const Input &input);
    void forget_copies();
    void shrink_results(Backend &backend);
    void require_list() const;
    void require_sources(const char *call) const;
    bool may_have_changed() const { return queued_ && built_in_ == NBOR_DEVICE; }

    template <class Build>
    void build_with(const nbor_system &system, Role role, const Build &build);

    std::unique_ptr<Settings> settings_;
    Side host_, device_;
    int32_t gpu_backend_ = NBOR_AUTO;
    int32_t built_in_ = NBOR_HOST;
    nbor_options built_options_{};
    bool has_built_ = false;
    bool has_list_ = false;
    bool has_one_plain_set_ = false; // The list is of one set, without ghosts or exclusions.
    bool has_positions_ = false;
    bool has_sources_ = false; // nbor_build_index has taken particles for nbor_search.
    // After the first nbor_enqueue, a captured graph may change the list at any time.
    bool queued_ = false;
    bool has_reader_of_all_images_ = false;
    std::array<std::optional<nbor_list>, 2> copied_lists_;
    std::optional<nbor_tiles> copied_tiles_;
    std::array<std::optional<nbor_cells>, 2> cells_; // The index is the memory space.
    std::array<std::optional<nbor_tree>, 2> trees_;  // The index is the memory space.
};

} // namespace nbor
