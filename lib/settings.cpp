#include "lib/settings.hpp"

#include <algorithm>

#include "lib/cost_model.hpp"
#include "lib/error.hpp"

namespace nbor {
namespace {

void require_range(const char *name, int64_t value, int64_t low, int64_t high) {
    require(value >= low && value <= high, "options.", name, " is ", value, "; it must be from ",
            low, " to ", high);
}

void require_length(const char *name, double value) {
    require(is_finite(value) && value >= 0, "options.", name, " is ", value,
            "; it must be finite and not negative");
}

void check_fields(const nbor_options &options) {
    require_range("backend", options.backend, NBOR_AUTO, NBOR_REFERENCE);
    require_range("method", options.method, 0, NBOR_TREE);
    require_range("threads", options.threads, 0, 4096);
    require_range("gpu", options.gpu, 0, INT32_MAX);
    require_range("pairs", options.pairs, NBOR_FULL, NBOR_HALF_BY_INDEX);
    require_range("layout", options.layout, NBOR_ROWS, NBOR_TRANSPOSED);
    require_range("outputs", options.outputs, 0, 2 * NBOR_IMAGES - 1);
    require_range("index_base", options.index_base, 0, 1);
    require_range("radius_rule", options.radius_rule, 0, NBOR_RADIUS_OWN);
    require_range("type_count", options.type_count, 0, 1 << 14);
    for (const int32_t action : options.exclusion_actions)
        require_range("exclusion_actions", action, NBOR_DROP, NBOR_MOVE_TO_END);
    require_range("max_bytes", options.max_bytes, 0, INT64_MAX);
    require_range("group_size", options.group_size, 0, max_group_size);
    require_range("instruction_set", options.instruction_set, 0, NBOR_NEON);
    require_range("leaf_size", options.leaf_size, 0, 1024);
    require_range("refits", options.refits, 0, INT32_MAX);
    require_range("nearest", options.nearest, 0, 4096);
    const int32_t block = options.block_size;
    require(block == 0 || block == 64 || block == 128 || block == 256, "options.block_size is ",
            block, "; it must be 0, 64, 128 or 256");
    require_length("cutoff", options.cutoff);
    require_length("skin", options.skin);
    require_length("radius_scale", options.radius_scale);
    require_length("trim_skin", options.trim_skin);
    require_length("headroom", options.headroom);
    require_length("cell_size", options.cell_size);
}

void check_combinations(const nbor_options &options) {
    if (options.method == NBOR_TREE)
        fail(NBOR_UNSUPPORTED, "options.method is NBOR_TREE, which this library does not have; "
                               "use 0 or NBOR_CELLS");
    require((options.type_count > 0) == (options.type_cutoffs != nullptr),
            "options.type_cutoffs and options.type_count (", options.type_count,
            ") must be given together");
    require(options.type_count == 0 || options.radius_rule == 0,
            "options.type_cutoffs and options.radius_rule both set the pair cutoff; give one");
    require(options.cutoff > 0 || options.type_count > 0 || options.radius_rule != 0,
            "options.cutoff is 0; give a positive cutoff, type_cutoffs or a radius_rule");
    require(options.radius_rule != NBOR_RADIUS_OWN || options.pairs == NBOR_FULL,
            "options.radius_rule NBOR_RADIUS_OWN is not symmetric, so options.pairs must be "
            "NBOR_FULL");
    require(options.trim || options.trim_skin == 0, "options.trim_skin is ", options.trim_skin,
            " but options.trim is 0; set trim to get a trimmed list");
    require(options.trim_skin <= options.skin, "options.trim_skin (", options.trim_skin,
            ") must not exceed options.skin (", options.skin, ")");
}

// Returns the largest entry.
double check_type_cutoffs(const nbor_options &options) {
    const int64_t count = options.type_count;
    const int32_t base = options.index_base;
    double largest = 0;
    for (int64_t p = 0; p < count; p++)
        for (int64_t q = 0; q < count; q++) {
            const double entry = options.type_cutoffs[p * count + q];
            const double mirror = options.type_cutoffs[q * count + p];
            require(is_finite(entry), "options.type_cutoffs holds ", entry, " for types ", p + base,
                    " and ", q + base, "; it must be finite");
            require(q >= p || entry == mirror || (entry <= 0 && mirror <= 0),
                    "options.type_cutoffs is not symmetric: types ", p + base, " and ", q + base,
                    " have ", entry, " one way and ", mirror, " the other");
            largest = std::max(largest, entry);
        }
    return largest;
}

} // namespace

Settings::Settings(const nbor_options &given) : options(given) {
    check_fields(given);
    check_combinations(given);
    options.type_cutoffs = nullptr;
    options.radius_scale = given.radius_scale > 0 ? given.radius_scale : 1;
    options.headroom = given.headroom > 0 ? given.headroom : 0.25;

    static_assert(static_cast<int>(CutoffKind::sum) == NBOR_RADIUS_SUM &&
                  static_cast<int>(CutoffKind::max) == NBOR_RADIUS_MAX &&
                  static_cast<int>(CutoffKind::own) == NBOR_RADIUS_OWN);
    rule.kind = static_cast<CutoffKind>(given.radius_rule);
    rule.cutoff = given.cutoff;
    rule.skin = given.skin;
    rule.radius_scale = options.radius_scale;
    rule.pairs = given.pairs;
    rule.inclusive = given.inclusive != 0;
    rule.self_pairs = given.self_pairs != 0;
    const int32_t *actions = given.exclusion_actions;
    rule.exclusion_actions = {actions[0], actions[1], actions[2]};
    if (uses_action(NBOR_MOVE_TO_END))
        rule.moved_bit = uses_action(NBOR_MARK) ? 1U << 29 : 1U << 31;

    if (given.type_count > 0) {
        const double largest = check_type_cutoffs(given);
        rule.kind = CutoffKind::by_type;
        rule.cutoff = largest > 0 ? largest : 1; // with every pair off, any grid will do
        rule.type_count = given.type_count;
        type_cutoffs.assign(given.type_cutoffs,
                            given.type_cutoffs + squared<int64_t>(given.type_count));
        for (const double entry : type_cutoffs)
            type_fractions.push_back(static_cast<float>(
                entry > 0 ? squared((entry + rule.skin) / (rule.cutoff + rule.skin)) : -1));
    }
    const double r = rule.cutoff + rule.skin;
    if (!rule.uses_radii() && !(r >= min_radius && r <= max_radius))
        raise({FaultKind::radius_out_of_range, 0, r}, 0);
}

Rule Settings::rule_in(Space &space, Buffer<char> &tables) const {
    const auto count = std::ssize(type_cutoffs);
    if (count == 0)
        return rule;
    double *cutoffs = nullptr;
    float *fractions = nullptr;
    carve(tables, [&](Carver &carver) {
        cutoffs = carver.take<double>(count);
        fractions = carver.take<float>(count + 16); // a row is loaded as a whole vector
    });
    space.copy(space.memory(), cutoffs, NBOR_HOST, type_cutoffs.data(), 8 * count);
    space.copy(space.memory(), fractions, NBOR_HOST, type_fractions.data(), 4 * count);
    Rule placed = rule;
    placed.type_cutoffs = cutoffs;
    placed.type_fractions = fractions;
    return placed;
}

bool Settings::uses_action(int32_t action) const {
    return std::ranges::count(options.exclusion_actions, action) > 0;
}

} // namespace nbor
