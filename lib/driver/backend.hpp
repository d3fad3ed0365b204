// The C API calls a backend through this interface. All arrays are in the backend's own space.
#pragma once

#include "lib/analysis/request.hpp"
#include "lib/base/storage.hpp"
#include "lib/rule/settings.hpp"

namespace nbor {

class Backend {
  public:
    virtual ~Backend() = default;

    virtual Space &space() = 0;
    virtual Pool &pool() = 0;

    // The settings must outlive their use. From the next call on, the list is stale.
    virtual void configure(const Settings &settings) = 0;

    // Empties the pool, mirrors included. The list is gone.
    virtual void release_storage() = 0;

    // Frees what the list, if it is to be kept, and the particles of build_index do not need.
    virtual void shrink(bool keeps_list) = 0;

    // Returns whether a new list was built, and throws if no list results.
    virtual bool update(const Input &input, bool force) = 0;
    virtual bool is_stale(const Input &input) = 0;
    virtual void enqueue(const Input &input, bool force) = 0;
    // Throws the fault of a queued call, if there was one.
    virtual void wait_for_queued() = 0;

    virtual nbor_list list(bool outer) = 0;
    virtual nbor_tiles tiles() = 0;
    virtual void enqueue_export(int32_t index_base, const nbor_export_target &target) = 0;
    // Notes whether a caller who gets the list may read any row of its image vectors.
    virtual void note_reader(bool reads_all_images) = 0;

    virtual void build_index(const Input &input) = 0;
    // Searches among the particles that build_index took, which are kept if the search throws.
    virtual void search(Input points) = 0;
    virtual nbor_cells cells() = 0;

    // Returns the number of clusters, if that is asked for. The list is gone, but with two sets the
    // particles of build_index stay. `copier` can copy between this space and the request's arrays.
    virtual int64_t analyze(Input input, const AnalysisRequest &request, Space &copier) = 0;

    // A tree for gravity and a list are independent: building one leaves the other as it is.
    virtual nbor_tree build_tree(const Input &input, const nbor_tree_request &request) = 0;

    // These work on any list or array of this space, and need no build.
    virtual void pack(const nbor_tiles &tiles, int32_t index_base, const nbor_packing &packing,
                      bool adds_back) = 0;
    virtual void pack_positions(const nbor_tiles &tiles, const Input &input, int32_t precision,
                                void *packed) = 0;
    virtual void export_list(const nbor_list &list, int32_t index_base,
                             const nbor_export_target &target) = 0;
    virtual void reorder(const nbor_reordering &reordering, int32_t index_base) = 0;

    // The first call sets the fields that describe the last build. The second adds to the counters.
    virtual void describe_build(nbor_statistics &statistics) = 0;
    virtual void add_counters(nbor_statistics &statistics) = 0;
};

} // namespace nbor
