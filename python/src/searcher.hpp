// The calls that Python makes on a context, each with the GIL released.
#pragma once

#include "python/src/loans.hpp"
#include "python/src/results.hpp"
#include "python/src/system.hpp"

namespace nbor::python {

struct Request {
    Quantities quantities;
    Options options;
};

// What a sum over pairs needs beside its system, and where it goes.
struct Sum {
    std::string kind;
    nb::ndarray<int64_t, nb::c_contig> results;
    std::vector<double> edges;
    int32_t type_count;
    System::Packed<int32_t> source_types;
};

// Its results are new arrays, since callers may change them while the context goes on.
class Searcher {
  public:
    using SharedRequest = std::shared_ptr<const Request>;

    // A context for nbor_enqueue gets its rows. It counts them first, so that an overflow still
    // knows the entries, and has room for whatever fits the results.
    Searcher(SharedRequest request, Place place, std::optional<int64_t> queued_rows)
        : request_(std::move(request)),
          context_(std::make_unique<Context>(
              request_->options, place, queued_rows ? NBOR_CSR : NBOR_ROWS,
              queued_rows ? request_->quantities.fixed_slots(*queued_rows) : 0)) {}

    // Returns whether it built.
    bool update(const System &system, bool force) {
        const nbor_system particles = take(system);
        const LongCall call;
        int32_t rebuilt = 1;
        check(force ? nbor_build(context_->get(), &particles)
                    : nbor_update(context_->get(), &particles, &rebuilt));
        return rebuilt != 0;
    }

    void enqueue(const System &system, bool force, uintptr_t stream) {
        const nbor_system particles = take(system);
        const LongCall call;
        context_->set_stream(stream);
        check(nbor_enqueue(context_->get(), &particles, force));
    }

    void index(const System &system) {
        const nbor_system particles = take(system);
        const LongCall call;
        check(nbor_build_index(context_->get(), &particles));
    }

    void search(const System &queries) {
        const nbor_system points = queries.in(context_->place());
        const LongCall call;
        check(nbor_search(context_->get(), &points), Set::queries);
    }

    // With `two_sets` the system holds the queries, and index() has taken the particles.
    void add_up(const Sum &sum, const System &system, bool two_sets) {
        const nbor_system rows = system.in(context_->place());
        nbor_analysis analysis{};
        analysis.struct_size = sizeof analysis;
        analysis.results = sum.results.data();
        analysis.capacity = static_cast<int64_t>(sum.results.size());
        analysis.two_sets = two_sets;
        analysis.edges = sum.edges.data();
        analysis.bins = std::ssize(sum.edges) - 1;
        analysis.type_count = sum.type_count;
        analysis.types = sum.type_count > 0 ? rows.types : nullptr;
        analysis.source_types = sum.source_types.data();
        const auto add = sum.kind == "count"       ? nbor_count_neighbors
                         : sum.kind == "histogram" ? nbor_histogram
                                                   : nbor_find_clusters;
        const LongCall call;
        check(add(context_->get(), &rows, &analysis), two_sets ? Set::queries : Set::positions);
    }

    nb::list write(nb::handle framework) const { return results().write(framework); }

    void shrink() {
        const LongCall call;
        check(nbor_shrink(context_->get()));
    }

    int64_t bytes() const { return context_->bytes(); }

  protected:
    Searcher(SharedRequest request, std::unique_ptr<Context> context)
        : request_(std::move(request)), context_(std::move(context)) {}

    Results results() const { return {request_->quantities, *context_, particles_}; }

    SharedRequest request_;
    std::unique_ptr<Context> context_;

  private:
    nbor_system take(const System &system) {
        particles_ = system.count();
        return system.in(context_->place());
    }

    int64_t particles_ = 0;
};

// Serves one call with a context from the cache. Either of its own two methods ends its use, and
// after an error the context is freed with it.
class BorrowedSearcher : public Searcher {
  public:
    BorrowedSearcher(const SharedRequest &request, Place place, int64_t rows)
        : Searcher(request, Cache::instance().take(request->options, place, rows)) {}

    nb::list finish(nb::handle framework) {
        cached().shed_surplus();
        cached().settle();
        const Results results = this->results();
        const bool is_plain = context_->place().on_host() && !request_->quantities.is_fixed();
        if (is_plain &&
            Loan::is_worth_it(cached().held_bytes() + missing_room(results), results.bytes())) {
            cached().make_room(results.room_bytes());
            char *const room = cached().room();
            return results.view(room, Loan::of(release(), results.bytes()));
        }
        nb::list arrays = is_plain ? results.copy() : results.write(framework);
        Cache::instance().give_back(release());
        return arrays;
    }

    void give_back() {
        cached().settle();
        Cache::instance().give_back(release());
    }

  private:
    CachedContext &cached() const { return static_cast<CachedContext &>(*context_); }
    Cache::Entry release() {
        return Cache::Entry(static_cast<CachedContext *>(context_.release()));
    }

    int64_t missing_room(const Results &results) const {
        return std::max<int64_t>(results.room_bytes() - cached().room_bytes(), 0);
    }
};

} // namespace nbor::python
