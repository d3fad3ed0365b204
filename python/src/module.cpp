// nbor._core: builds with the GIL released, and hands the list over.
#include <optional>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "python/src/cache.hpp"
#include "python/src/results.hpp"
#include "python/src/system.hpp"

namespace nbor::python {
namespace {

using namespace nb::literals;

// Views keep their whole context alive. Where that is over this many times their own size, they
// are copied out instead, so that a program that keeps many lists pays for little else.
constexpr int64_t most_bytes_per_viewed_byte = 3;

struct Request {
    Quantities quantities;
    Options options;
};

Place place_of(nb::handle framework) {
    return {nb::cast<int32_t>(framework.attr("gpu")),
            nb::cast<uintptr_t>(framework.attr("stream"))};
}

void build(const Context &context, const System &system, const System *queries) {
    const nbor_system particles = system.in(context.place());
    const nb::gil_scoped_release released;
    if (!queries) {
        check(nbor_build(context.get(), &particles));
        return;
    }
    const nbor_system points = queries->in(context.place());
    check(nbor_build_index(context.get(), &particles));
    check(nbor_search(context.get(), &points));
}

nb::list find(const Request &request, const System &system, const System *queries,
              nb::handle framework) {
    const Place place = place_of(framework);
    Cache::Entry context =
        Cache::instance().take(request.options, place, (queries ? *queries : system).count());
    build(*context, system, queries);
    context->shed_surplus();
    const Quantities &quantities = request.quantities;
    const nbor_list list = context->list();
    context->settle(place.on_host() ? quantities.bytes(list, true) : 0);
    if (!place.on_host() ||
        context->held_bytes() > most_bytes_per_viewed_byte * quantities.bytes(list, false)) {
        nb::list arrays =
            place.on_host() ? quantities.copy(list) : quantities.write(*context, list, framework);
        Cache::instance().give_back(std::move(context));
        return arrays;
    }
    char *const room = context->room();
    const nb::capsule owner(context.release(), [](void *lent) noexcept {
        Cache::instance().give_back(Cache::Entry(static_cast<CachedContext *>(lent)));
    });
    return quantities.view(list, room, owner);
}

// Keeps a list from call to call. Callers may change what they get, so it is never a view.
class Tracker {
  public:
    explicit Tracker(const Request &request) : request_(request) {
        context_.emplace(request.options, Place{-1, 0}, NBOR_ROWS); // checks the options now
    }

    std::pair<nb::list, bool> update(const System &system, bool force, nb::handle framework) {
        const Place place = place_of(framework);
        if (!context_ || context_->place() != place)
            context_.emplace(request_.options, place, NBOR_ROWS);
        int32_t rebuilt = 1;
        if (force) {
            build(*context_, system, nullptr);
        } else {
            const nbor_system particles = system.in(place);
            const nb::gil_scoped_release released;
            check(nbor_update(context_->get(), &particles, &rebuilt));
        }
        return {request_.quantities.write(*context_, context_->list(), framework), rebuilt != 0};
    }

    void shrink() {
        const nb::gil_scoped_release released;
        if (context_)
            check(nbor_shrink(context_->get()));
    }

  private:
    Request request_;
    std::optional<Context> context_;
};

void translate(const std::exception_ptr &thrown, void *) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error &error) {
        const bool bad_input =
            error.status == NBOR_INVALID_ARGUMENT || error.status == NBOR_LIMIT_EXCEEDED;
        PyErr_SetString(bad_input                            ? PyExc_ValueError
                        : error.status == NBOR_OUT_OF_MEMORY ? PyExc_MemoryError
                                                             : PyExc_RuntimeError,
                        error.what());
    }
}

void make_request(Request *self, std::string_view letters, bool wide_indices, double cutoff,
                  int32_t type_count, std::vector<double> type_cutoffs, int32_t radius_rule,
                  double skin, bool trim, bool half, bool sorted, bool self_pairs, int32_t nearest,
                  int32_t threads) {
    const Quantities quantities(letters, wide_indices);
    new (self) Request{quantities,
                       {quantities.outputs(), cutoff, type_count, std::move(type_cutoffs),
                        radius_rule, skin, trim, half, sorted, self_pairs, nearest, threads}};
}

} // namespace

NB_MODULE(_core, module) {        // NOLINT(performance-unnecessary-value-param)
    nb::set_leak_warnings(false); // other packages may hold a NeighborList at exit
    nb::register_exception_translator(translate);
    module.attr("RADIUS_SUM") = int{NBOR_RADIUS_SUM};
    module.attr("RADIUS_MAX") = int{NBOR_RADIUS_MAX};
    module.attr("RADIUS_OWN") = int{NBOR_RADIUS_OWN};

    nb::class_<Request>(module, "Request").def("__init__", make_request);
    nb::class_<System>(module, "System")
        .def(nb::init<System::Positions, System::Packed<double>, std::array<int32_t, 3>,
                      System::Packed<int32_t>, System::Reals, System::Packed<int32_t>,
                      System::Packed<int64_t>>(),
             "positions"_a, "cells"_a.none(), "periodic"_a, "periodic_array"_a.none(),
             "radii"_a.none(), "types"_a.none(), "offsets"_a.none());
    nb::class_<Tracker>(module, "Tracker")
        .def(nb::init<const Request &>())
        .def("update", &Tracker::update)
        .def("shrink", &Tracker::shrink);

    module.def("find", find, "request"_a, "system"_a, "queries"_a.none(), "framework"_a);
    module.def("empty_cache", [] { return Cache::instance().clear(); });
    module.def("version", nbor_version);
}

} // namespace nbor::python
