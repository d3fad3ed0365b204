#include "lib/rule/settings.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "lib/base/error.hpp"
#include "lib/base/fault.hpp"
#include "lib/base/limits.hpp"
#include "lib/geometry/tile_shape.hpp"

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
    require_range("layout", options.layout, NBOR_ROWS, NBOR_TILES);
    require_range("outputs", options.outputs, 0, 2 * NBOR_IMAGES - 1);
    require_range("index_base", options.index_base, 0, 1);
    require_range("radius_rule", options.radius_rule, 0, NBOR_RADIUS_OWN);
    require_range("type_count", options.type_count, 0, 1 << 14);
    for (const int32_t action : options.exclusion_actions)
        require_range("exclusion_actions", action, NBOR_DROP, NBOR_MOVE_TO_END);
    require_range("max_bytes", options.max_bytes, 0, INT64_MAX);
    require_range("reserved_entries", options.reserved_entries, 0, int64_t{1} << 48);
    require_range("group_size", options.group_size, 0, max_group_size);
    require_range("instruction_set", options.instruction_set, 0, NBOR_NEON);
    require_range("leaf_size", options.leaf_size, 0, 1024);
    require_range("refits", options.refits, 0, INT32_MAX);
    require_range("nearest", options.nearest, 0, max_nearest);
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
    require((options.type_count > 0) == (options.type_cutoffs != nullptr),
            "options.type_cutoffs and options.type_count (", options.type_count,
            ") must be given together");
    require(options.type_count == 0 || options.radius_rule == 0,
            "options.type_cutoffs and options.radius_rule both set the pair cutoff; give one");
    require(options.cutoff > 0 || options.type_count > 0 || options.radius_rule != 0 ||
                options.nearest > 0 || options.method == NBOR_TREE,
            "options.cutoff is 0; give a positive cutoff, type_cutoffs, a radius_rule or nearest");
    require(options.radius_rule != NBOR_RADIUS_OWN || options.pairs == NBOR_FULL,
            "options.radius_rule NBOR_RADIUS_OWN is not symmetric, so options.pairs must be "
            "NBOR_FULL");
    require(options.trim || options.trim_skin == 0, "options.trim_skin is ", options.trim_skin,
            " but options.trim is 0; set trim to get a trimmed list");
    require(options.trim_skin <= options.skin, "options.trim_skin (", options.trim_skin,
            ") must not exceed options.skin (", options.skin, ")");
    if (options.nearest == 0)
        return;
    require(options.pairs == NBOR_FULL,
            "options.nearest is not symmetric, so options.pairs must be NBOR_FULL");
    require(options.skin == 0 && !options.trim,
            "options.nearest allows no skin or trim, since any motion can change who is nearest");
    require(std::ranges::count(options.exclusion_actions, NBOR_MOVE_TO_END) == 0,
            "options.nearest orders each row itself, so it does not allow NBOR_MOVE_TO_END");
}

void check_tiles(const nbor_options &options) {
    const int32_t rows = options.tile_rows;
    const int32_t columns = options.tile_columns;
    const bool is_chosen = rows != 0 || columns != 0;
    require(!is_chosen || TileShape::is_offered(rows, columns),
            "options.tile_rows and options.tile_columns are ", rows, " x ", columns,
            "; they must be 4 x 4, 4 x 8, 8 x 4, 2 x 8 or 2 x 16, or both 0");
    if (options.layout != NBOR_TILES) {
        require(!is_chosen, "options.tile_rows and options.tile_columns need options.layout "
                            "NBOR_TILES");
        return;
    }
    require(!(options.outputs & ~(NBOR_SHIFTS | NBOR_IMAGES)), "options.outputs is ",
            options.outputs, ", but NBOR_TILES gives only NBOR_SHIFTS and NBOR_IMAGES");
    for (const auto &[name, value] : {std::pair<const char *, int64_t>{"sorted", options.sorted},
                                      {"trim", options.trim},
                                      {"nearest", options.nearest},
                                      {"reserved_entries", options.reserved_entries}})
        require(value == 0, "options.", name, " is ", value,
                ", which NBOR_TILES does not allow; use another layout");
    require(std::ranges::count(options.exclusion_actions, NBOR_MOVE_TO_END) == 0,
            "options.exclusion_actions has NBOR_MOVE_TO_END, but NBOR_TILES has no rows to move "
            "an entry in; use NBOR_MARK");
}

// Returns an r for each type, such that no pair's r is above the mean of its two. Types with short
// cutoffs go first, so that they keep their short r. A tree does better where it can count types.
std::vector<double> radii_of_types(const std::vector<double> &cutoffs, int64_t count, double skin) {
    std::vector<int64_t> types(count);
    std::iota(types.begin(), types.end(), 0);
    std::ranges::stable_sort(types, {}, [&](int64_t type) { return cutoffs[type * (count + 1)]; });
    std::vector<double> radii(count);
    for (int64_t k = 0; k < count; k++) {
        const double *row = &cutoffs[types[k] * count];
        double &own = radii[types[k]];
        own = row[types[k]] > 0 ? row[types[k]] + skin : 0;
        for (const int64_t earlier : std::span(types).first(k))
            if (row[earlier] > 0)
                own = std::max(own, 2 * (row[earlier] + skin) - radii[earlier]);
    }
    return radii;
}

// Throws if the table of cutoffs is invalid, and otherwise returns its largest entry.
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
    check_tiles(given);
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
    rule.nearest = given.nearest;
    rule.inclusive = given.inclusive != 0;
    rule.self_pairs = given.self_pairs != 0;
    const int32_t *actions = given.exclusion_actions;
    rule.exclusion_actions = {actions[0], actions[1], actions[2]};
    if (uses_action(NBOR_MOVE_TO_END))
        rule.moved_bit = uses_action(NBOR_MARK) ? 1U << 29 : 1U << 31;

    if (given.type_count > 0)
        take_table(given);
    if (rule.uses_radii())
        return;
    const double r = rule.cutoff + rule.skin;
    // The search for nearest neighbors shortens a cutoff that is far longer than the system.
    if (rule.cutoff > 0 && !(r >= min_radius && (r <= max_radius || rule.nearest > 0)))
        raise({FaultKind::radius_out_of_range, 0, r}, 0);
    if (rule.cutoff == 0 && rule.nearest > 0)
        rule.cutoff = INFINITY;
}

void Settings::take_table(const nbor_options &given) {
    const double largest = check_type_cutoffs(given);
    rule.cutoff = rule.shortest_cutoff = largest > 0 ? largest : 1; // Else any grid will do.
    rule.type_count = given.type_count;
    type_cutoffs.assign(given.type_cutoffs,
                        given.type_cutoffs + squared<int64_t>(given.type_count));
    for (const double entry : type_cutoffs) {
        rule.has_pairs_off = rule.has_pairs_off || entry <= 0;
        rule.shortest_cutoff =
            entry > 0 ? std::min(rule.shortest_cutoff, entry) : rule.shortest_cutoff;
    }
    if (!rule.has_pairs_off && rule.shortest_cutoff == largest)
        return;
    rule.kind = CutoffKind::by_type;
    for (const double entry : type_cutoffs)
        type_fractions.push_back(static_cast<float>(
            entry > 0 ? squared((entry + rule.skin) / (rule.cutoff + rule.skin)) : -1));
    type_radii = radii_of_types(type_cutoffs, given.type_count, rule.skin);
}

nbor_tree_request checked(nbor_tree_request request) {
    require(request.leaf_size >= 0, "request.leaf_size is ", request.leaf_size,
            "; it must not be negative");
    require(request.group_size >= 0 && request.group_size <= 1024, "request.group_size is ",
            request.group_size, "; it must be from 0 to 1024");
    require(is_finite(request.theta) && request.theta >= 0, "request.theta is ", request.theta,
            "; it must be finite and not negative");
    require(request.reserved == 0, "request.reserved is ", request.reserved, "; it must be 0");
    request.leaf_size = request.leaf_size ? request.leaf_size : 16;
    request.group_size = request.group_size ? request.group_size : 32;
    request.theta = request.theta > 0 ? request.theta : 0.5;
    return request;
}

Rule Settings::rule_in(Space &space, Buffer<char> &tables) const {
    const auto count = std::ssize(type_cutoffs);
    if (!rule.uses_types())
        return rule;
    double *cutoffs = nullptr;
    double *radii = nullptr;
    float *fractions = nullptr;
    carve(tables, [&](Carver &carver) {
        cutoffs = carver.take<double>(count);
        radii = carver.take<double>(rule.type_count);
        fractions = carver.take<float>(count + 16); // The last row is loaded as a whole vector.
    });
    space.copy(space.memory(), cutoffs, NBOR_HOST, type_cutoffs.data(), 8 * count);
    space.copy(space.memory(), fractions, NBOR_HOST, type_fractions.data(), 4 * count);
    space.copy(space.memory(), radii, NBOR_HOST, type_radii.data(), 8 * std::ssize(type_radii));
    Rule placed = rule;
    placed.type_radii = radii;
    placed.type_cutoffs = cutoffs;
    placed.type_fractions = fractions;
    return placed;
}

bool Settings::uses_action(int32_t action) const {
    return std::ranges::count(options.exclusion_actions, action) > 0;
}

} // namespace nbor
