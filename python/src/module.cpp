// nbor._core: the classes that nbor/_core.pyi declares.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "python/src/searcher.hpp"
#include "python/src/xla.hpp"

namespace nbor::python {
namespace {

using namespace nb::literals;

void translate(const std::exception_ptr &thrown, void *) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error &error) {
        // A signal handler has set its own exception.
        if (error.status == NBOR_INTERRUPTED)
            return;
        PyErr_SetString(error.is_bad_input()                 ? PyExc_ValueError
                        : error.status == NBOR_OUT_OF_MEMORY ? PyExc_MemoryError
                                                             : PyExc_RuntimeError,
                        error.what());
    }
}

void make_request(Request *self, std::string_view letters, bool wide_indices,
                  std::optional<int64_t> capacity, std::optional<int64_t> width, double cutoff,
                  int32_t type_count, std::vector<double> type_cutoffs, int32_t radius_rule,
                  double skin, bool trim, bool half, bool sorted, bool self_pairs, int32_t nearest,
                  int32_t threads, int64_t max_bytes) {
    const auto quantities = Quantities::of(letters, wide_indices, capacity, width);
    new (self) Request{quantities,
                       {quantities.outputs(), cutoff, type_count, std::move(type_cutoffs),
                        radius_rule, skin, trim, half, sorted, self_pairs, nearest, threads,
                        max_bytes, LongCall::should_stop}};
}

void add_searchers(nb::module_ &module) {
    using SharedRequest = Searcher::SharedRequest;
    nb::class_<Searcher>(module, "Searcher")
        .def(
            "__init__",
            [](Searcher *self, const SharedRequest &request, int32_t gpu, uintptr_t stream,
               std::optional<int64_t> queued_rows) {
                new (self) Searcher(request, {gpu, stream}, queued_rows);
            },
            "request"_a, "gpu"_a, "stream"_a, "queued_rows"_a = nb::none())
        .def("update", &Searcher::update)
        .def("enqueue", &Searcher::enqueue)
        .def("index", &Searcher::index)
        .def("search", &Searcher::search)
        .def("add_up", &Searcher::add_up)
        .def("write", &Searcher::write)
        .def("shrink", &Searcher::shrink)
        .def("bytes", &Searcher::bytes);
    nb::class_<BorrowedSearcher, Searcher>(module, "BorrowedSearcher")
        .def("__init__",
             [](BorrowedSearcher *self, const SharedRequest &request, int32_t gpu, uintptr_t stream,
                int64_t rows) {
                 new (self) BorrowedSearcher(request, {gpu, stream}, rows);
             })
        .def("finish", &BorrowedSearcher::finish)
        .def("give_back", &BorrowedSearcher::give_back);
}

} // namespace

NB_MODULE(_core, module) {        // NOLINT(performance-unnecessary-value-param)
    nb::set_leak_warnings(false); // other packages may hold a NeighborList at exit
    nb::register_exception_translator(translate);
    Cache::instance(); // so that no fork finds it half made
    module.attr("RADIUS_SUM") = int{NBOR_RADIUS_SUM};
    module.attr("RADIUS_MAX") = int{NBOR_RADIUS_MAX};
    module.attr("RADIUS_OWN") = int{NBOR_RADIUS_OWN};

    nb::class_<Request>(module, "Request")
        .def("__init__", make_request, "letters"_a, "wide_indices"_a, "capacity"_a.none(),
             "width"_a.none(), "cutoff"_a, "type_count"_a, "type_cutoffs"_a, "radius_rule"_a,
             "skin"_a, "trim"_a, "half"_a, "sorted"_a, "self_pairs"_a, "nearest"_a, "threads"_a,
             "max_bytes"_a);
    nb::class_<System>(module, "System")
        .def(nb::init<System::Positions, System::Packed<double>, std::array<int32_t, 3>,
                      System::Packed<int32_t>, System::Reals, System::Packed<int32_t>,
                      System::Packed<int64_t>>(),
             "positions"_a, "cells"_a.none(), "periodic"_a, "periodic_array"_a.none(),
             "radii"_a.none(), "types"_a.none(), "offsets"_a.none());
    nb::class_<Sum>(module, "Sum")
        .def(nb::init<std::string, decltype(Sum::results), std::vector<double>, int32_t,
                      System::Packed<int32_t>>(),
             "kind"_a, "results"_a, "edges"_a, "type_count"_a, "source_types"_a.none());
    add_searchers(module);

    module.def("empty_cache", [] { return Cache::instance().clear(); });
    module.def("release_threads", nbor_release_threads);
    module.def("version", nbor_version);
#ifdef NBOR_WITH_XLA
    module.def("xla_handler", [](bool on_gpu) { return nb::capsule(xla_handler(on_gpu)); });
#endif
}

} // namespace nbor::python
