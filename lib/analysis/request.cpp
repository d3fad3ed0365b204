#include "lib/analysis/request.hpp"

#include "lib/base/error.hpp"
#include "lib/base/limits.hpp"

namespace nbor {
namespace {

void check_edges(const nbor_analysis &given, const Rule &rule) {
    require(given.edges != nullptr, "analysis.edges is NULL");
    for (int64_t k = 0; k <= given.bins; k++)
        require(given.edges[k] <= max_radius &&
                    (k == 0 ? given.edges[k] >= 0 : given.edges[k] > given.edges[k - 1]),
                "analysis.edges holds ", given.edges[k], " at index ", k,
                "; edges must rise, and lie from 0 to 1e100");
    const double last = given.edges[given.bins];
    require(last >= min_radius, "analysis.edges ends at ", last, ", below the limit of 1e-100");
    const bool has_one_cutoff = rule.is_uniform() && rule.type_count == 0;
    require(!has_one_cutoff || last <= rule.cutoff + rule.skin, "analysis.edges ends at ", last,
            ", past the cutoff plus skin of ", rule.cutoff + rule.skin,
            ", so the last bins would lack pairs; raise options.cutoff");
}

int64_t histogram_size(const nbor_analysis &given, const Rule &rule, const Input &input) {
    require(given.bins > 0, "analysis.bins is ", given.bins, "; it must be positive");
    require(given.type_count >= 0, "analysis.type_count is ", given.type_count,
            "; it must not be negative");
    const double size = static_cast<double>(given.bins) * input.frame_count() *
                        squared<double>(larger(given.type_count, 1));
    if (size > max_histogram_size)
        fail(NBOR_LIMIT_EXCEEDED, "analysis.bins, for each pair of types and each system, makes ",
             size, " bins, past the limit of 2^28");
    check_edges(given, rule);
    if (given.type_count == 0)
        require(!given.types && !given.source_types,
                "analysis.types and analysis.source_types need analysis.type_count");
    else
        require(given.types || input.total == 0, "analysis.type_count needs analysis.types");
    require(given.two_sets || !given.source_types, "analysis.source_types needs analysis.two_sets");
    return static_cast<int64_t>(size);
}

} // namespace

AnalysisRequest::AnalysisRequest(AnalysisKind kind, const nbor_analysis &given,
                                 const Settings &settings, const Input &input)
    : nbor_analysis(given), kind(kind), memory(input.memory), needed(input.total) {
    require(settings.rule.nearest == 0, "options.nearest is ", settings.rule.nearest,
            "; counts, histograms and clusters need a cutoff alone");
    require(kind != AnalysisKind::clusters || !two_sets,
            "analysis.two_sets is given, but clusters join the particles of one set");
    if (kind == AnalysisKind::histogram) {
        needed = histogram_size(given, settings.rule, input);
    } else {
        type_count = 0;
        if (kind == AnalysisKind::counts && !settings.options.ghost_rows)
            needed = input.owned;
    }
    require(results || needed == 0, "analysis.results is NULL");
    if (capacity < needed)
        fail(NBOR_TOO_SMALL, "analysis.capacity is ", capacity, ", but there are ", needed,
             " results");
}

} // namespace nbor
