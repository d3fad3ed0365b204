// Finds a lower bound on the size of a full list, in a time that follows the particles alone. Two
// points in one cube of side r / 1.8 are well within r.
#pragma once

#include "lib/plan/close_pairs.hpp"

namespace nbor {

// Cuts a system into cubes. A particle is within r of `images` images of each source in its cube.
struct SystemCubes {
    Vec3 origin;
    double per_length; // A system that is small beside r counts as one cube, and has 0 here.
    double images;
};

// A frame does not keep its Domain, so this measures each system again.
struct ChooseCubes {
    static constexpr int weight = 64;

    Frames frames;
    const Vec3 *positions;
    double least_radius; // No pair's r is shorter, in units of the largest.
    bool two_sets;
    SystemCubes *out;

    template <class Team>
    NBOR_HD void operator()(int64_t system, const Team &team) const {
        const Frame &frame = frames.all[system];
        Box box;
        for (int64_t i = frame.particles.begin + int64_t{team.lane};
             !frames.surveys && i < frame.particles.end; i += Team::size)
            box.add(positions[i]);
        box = team.merged(box);
        if (team.lane != 0)
            return;
        if (frames.surveys) {
            box = frames.surveys[system].source_box;
            box.merge(frames.surveys[system].box_of(two_sets));
        }
        out[system] = box.is_empty() ? SystemCubes{} : cubes_of(frame, box);
    }

    NBOR_HD SystemCubes cubes_of(const Frame &frame, const Box &box) const {
        Domain domain{};
        domain.lattice = frame.lattice();
        domain.radius = frame.measures.radius;
        if (measure_domain(box, frame.cell, 0, two_sets, domain))
            return {};
        const double r = least_radius * domain.radius;
        if (const double images = fewest_images(domain, r, length(box.high - box.low)); images > 0)
            return {box.low, 0, images};
        // At least this much of r is left beyond a cube's diagonal.
        return {box.low, 1.8 / r, fewest_own_images(domain.lattice, 0.027 * r)};
    }
};

struct SureCubes : CubeTables {
    const SystemCubes *systems;
    bool by_type; // Some pairs of types are off, so each type is counted apart.

    NBOR_INLINE static int32_t label_of_type(int32_t type) { return -2 - type; }

    NBOR_INLINE Vec3 cube_of(int32_t system, Vec3 position) const {
        return systems[system].per_length * (position - systems[system].origin);
    }
};

struct AddToCubes : SureCubes {
    static constexpr int weight = 8;

    PointSet sources;

    NBOR_HD void operator()(int64_t j) const {
        const int32_t system = sources.system_of(j);
        const Vec3 cube = cube_of(system, sources.positions[j]);
        insert(0, key_of(system, cube, by_type ? label_of_type(sources.type(j)) : -1));
        if (const int32_t body = sources.body(j); body >= 0)
            insert(0, key_of(system, cube, body));
    }
};

// The tables must already hold all sources.
struct CountSureEntries : SureCubes {
    static constexpr int weight = 8;
    // An exclusion removes only the nearest image, but up to 27 may tie for that. It counts twice,
    // since a half list may lose as many entries as the full one.
    static constexpr double most_excluded_images = 2 * 27;
    static constexpr int32_t most_types = 16; // Later ones only go uncounted.

    Rule rule;
    PointSet rows;
    Exclusions exclusions;
    bool tags_may_repeat;

    NBOR_HD void operator()(int64_t i, SureEntries &sure) const {
        const int32_t system = rows.system_of(i);
        const Vec3 cube = cube_of(system, rows.positions[i]);
        const double images = systems[system].images;
        const int32_t body = rows.body(i);
        const auto partners = static_cast<double>(
            larger<int64_t>(paired_by_type(i, system, cube) -
                                (body >= 0 ? count(0, key_of(system, cube, body)) : 0),
                            0));
        double entries = partners * images - (body < 0 && !rule.two_sets ? 1 : 0);
        if (const auto excluded = static_cast<double>(exclusions ? exclusions.of(i).count : 0);
            excluded > 0)
            entries -= (tags_may_repeat ? partners : smaller(excluded, partners)) *
                       smaller(2 * images, most_excluded_images);
        const auto whole = static_cast<int64_t>(
            clamped<double>(entries, rule.pairs == NBOR_FULL ? 0 : -max_row_entries,
                            rule.nearest > 0 ? rule.nearest : max_row_entries + 1));
        sure.merge({whole, whole});
    }

    NBOR_HD int64_t paired_by_type(int64_t i, int32_t system, Vec3 cube) const {
        if (!by_type)
            return count(0, key_of(system, cube));
        const double *cutoffs = rule.type_cutoffs + int64_t{rows.type(i)} * rule.type_count;
        int64_t paired = 0;
        for (int32_t type = 0; type < smaller(rule.type_count, most_types); type++)
            paired += cutoffs[type] > 0 ? count(0, key_of(system, cube, label_of_type(type))) : 0;
        return paired;
    }
};

struct KeepSureEntries {
    PlanState *state;
    int32_t rows;
    bool is_half;

    // Any row of a half list may be short, but not all of them.
    NBOR_HD void operator()(const SureEntries &full) const {
        state->summary.sure =
            is_half ? SureEntries{full.all / 2, full.all / 2 / larger(rows, 1)} : full;
    }
};

} // namespace nbor
