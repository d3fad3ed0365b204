// Highway compiles this file once per instruction set.
#include "src/cpu/runtime/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "lib/base/error.hpp"
#include "lib/lists/order_tiles.hpp"
#include "lib/lists/refresh.hpp"
#include "lib/lists/trim.hpp"
#include "src/cpu/gather/box_stencil.hpp"
#include "src/cpu/gather/gatherer.hpp"
#include "src/cpu/runtime/entry_sort.hpp"
#include "src/cpu/runtime/team.hpp"
#include "src/cpu/sinks/analysis_pass.hpp"
#include "src/cpu/sinks/list_pass.hpp"
#include "src/cpu/sinks/tile_pass.hpp"

// Other targets are disabled, since they would add compile time but no speed.
#define HWY_DISABLED_TARGETS                                                                       \
    (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nbor::cpu::HWY_NAMESPACE {
namespace {

#include "src/cpu/runtime/lanes-inl.hpp"

#include "src/cpu/stages/exclusions-inl.hpp"
#include "src/cpu/stages/geometry-inl.hpp"
#include "src/cpu/stages/particles-inl.hpp"
#include "src/cpu/stages/trim-inl.hpp"

#include "src/cpu/gather/collect-inl.hpp"

#include "src/cpu/gather/cells-inl.hpp"
#include "src/cpu/gather/tree-inl.hpp"

#include "src/cpu/sweep/lookup-inl.hpp"

#include "src/cpu/sweep/exact_sweep-inl.hpp"
#include "src/cpu/sweep/screen-inl.hpp"
#include "src/cpu/sweep/settle-inl.hpp"
#include "src/cpu/sweep/sweep-inl.hpp"

#include "src/cpu/sweep/masker-inl.hpp"

#include "src/cpu/sweep/group_hits-inl.hpp"

#include "src/cpu/sinks/csr-inl.hpp"
#include "src/cpu/sinks/cursors-inl.hpp"
#include "src/cpu/sinks/rows-inl.hpp"
#include "src/cpu/sinks/sorted_rows-inl.hpp"

#include "src/cpu/sinks/analysis_sink-inl.hpp"
#include "src/cpu/sinks/list_sink-inl.hpp"
#include "src/cpu/sinks/tile_sink-inl.hpp"

__attribute__((flatten)) void order_blocks(const OrderBlock &given, int64_t begin, int64_t end) {
    const OrderBlock stage = given; // No store can change a copy.
    for (int64_t block = begin; block < end; block++)
        stage(block);
}

void write_rows(Gatherer &gatherer, ListWriter &writer, int32_t begin, int32_t end) {
    ListSink sink(writer);
    search_places(gatherer, begin, end, sink);
}

void write_tiles(Gatherer &gatherer, TileWriter &writer, int32_t begin, int32_t end) {
    TileSink sink(writer, gatherer.needed_capacity);
    search_places(gatherer, begin, end, sink);
    sink.close_block();
}

void analyze(Gatherer &gatherer, AnalysisWriter &writer, int32_t begin, int32_t end) {
    AnalysisSink sink(writer, gatherer.view);
    search_places(gatherer, begin, end, sink);
}

void write_nearest(const SearchJob &job, const RowTarget &target, NearestScratch scratch,
                   const Kernels &kernels, int32_t begin, int32_t end) {
    const Team team{&kernels};
    NearestSearch<Team, RowTarget>(job.view, job.report, job.index.tree, scratch, team)
        .search_places(begin, end, target);
}

constexpr int32_t instruction_set = HWY_TARGET == HWY_AVX3   ? NBOR_AVX512
                                    : HWY_TARGET == HWY_AVX2 ? NBOR_AVX2
                                    : HWY_TARGET == HWY_SSE4 ? NBOR_SSE4
                                    : HWY_TARGET == HWY_NEON ? NBOR_NEON
                                                             : NBOR_PORTABLE;

// The costs are in nanoseconds, fitted on Zen 4.
constexpr SearchCosts costs = lanes == 16 ? SearchCosts{lanes, 200, 45, 12, 3.2F, 50, 128, 96, 96}
                                          : SearchCosts{lanes, 200, 45, 7, 2, 60, 128, 96, 96};

constexpr Kernels kernels{instruction_set,
                          costs,
                          copy_and_bound,
                          find_movers,
                          locate,
                          locate_sparse,
                          locate_on_curve,
                          order_blocks,
                          write_rows,
                          write_tiles,
                          analyze,
                          write_nearest,
                          write_csr,
                          visit_rows<FinishRow>,
                          visit_rows<RefreshRow>,
                          trim_rows,
                          count_smaller,
                          sum_exclusions};

} // namespace
} // namespace nbor::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nbor::cpu {

const Kernels &kernels_for(int32_t instruction_set) {
    // Asking the processor is slow in a virtual machine.
    static const int64_t supported = hwy::SupportedTargets() | HWY_SCALAR;
    const std::pair<int64_t, const Kernels *> best_first[] = {
        {HWY_AVX3, HWY_CHOOSE_AVX3(kernels)},
        {HWY_AVX2, HWY_CHOOSE_AVX2(kernels)},
        {HWY_SSE4, HWY_CHOOSE_SSE4(kernels)},
        {HWY_NEON, HWY_CHOOSE_NEON(kernels)},
        {HWY_SCALAR, HWY_CHOOSE_FALLBACK(kernels)}};
    for (const auto &[target, kernels] : best_first)
        if (kernels && (supported & target) &&
            (instruction_set == 0 || instruction_set == kernels->instruction_set))
            return *kernels;
    fail(NBOR_UNSUPPORTED, "the instruction set ", nbor_instruction_set_name(instruction_set),
         " is not available on this processor; leave options.instruction_set 0");
}

} // namespace nbor::cpu
#endif
