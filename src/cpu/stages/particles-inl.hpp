// These loops visit all particles. kernels.cpp includes this file once per instruction set.

int64_t copy_and_bound(const Vec3 *from, Vec3 *to, int64_t count, Bounds &bounds) {
    // Three vectors hold a whole number of positions, so each lane always sees the same axis.
    constexpr hn::CappedTag<double, 8> doubles;
    constexpr int64_t width = hn::MaxLanes(doubles);
    const auto *in = reinterpret_cast<const double *>(from);
    auto *out = reinterpret_cast<double *>(to);
    hn::Vec<decltype(doubles)> low[3];
    hn::Vec<decltype(doubles)> high[3];
    auto poison = hn::Zero(doubles);
    for (int64_t part = 0; part < 3; part++) {
        low[part] = hn::Set(doubles, INFINITY);
        high[part] = hn::Neg(low[part]);
    }
    const int64_t whole = count - count % width;
    for (int64_t k = 0; k < 3 * whole; k += 3 * width)
        for (int64_t part = 0; part < 3; part++) {
            const auto values = hn::LoadU(doubles, in + k + part * width);
            hn::StoreU(values, doubles, out + k + part * width);
            low[part] = hn::Min(low[part], values);
            high[part] = hn::Max(high[part], values);
            // This stays 0 while all values are finite.
            poison = hn::Or(poison, hn::Sub(values, values));
        }
    if (!hn::AllTrue(doubles, hn::Eq(poison, hn::Zero(doubles))))
        return 0;
    Vec3 lows[width];
    Vec3 highs[width];
    for (int64_t part = 0; part < 3; part++) {
        hn::StoreU(low[part], doubles, reinterpret_cast<double *>(lows) + part * width);
        hn::StoreU(high[part], doubles, reinterpret_cast<double *>(highs) + part * width);
    }
    for (int64_t k = 0; k < width; k++)
        bounds.box.merge({lows[k], highs[k]});
    return whole;
}

// The loops below call the rules of lib/ and leave it to the compiler to vectorise them.

template <bool deformed>
HWY_INLINE void flag_movers(const Motion &motion, const Vec3 *before, const Vec3 *now,
                            int64_t count, double limit, int32_t *HWY_RESTRICT flags) {
    for (int64_t k = 0; k < count; k++) {
        const Vec3 move =
            deformed ? motion.beyond_deformation(before[k], now[k]) : now[k] - before[k];
        flags[k] = length_squared(move) <= limit ? 0 : -1;
    }
}

int64_t find_movers(const Motion &motion, const Vec3 *before, const Vec3 *now, int64_t count,
                    double limit, int32_t *movers) {
    // `movers` first holds flags, which then turn into indices. The limit is capped, since an
    // infinite one would hide an infinite coordinate.
    limit = smaller(limit, 1e300);
    if (motion.deformed)
        flag_movers<true>(motion, before, now, count, limit, movers);
    else
        flag_movers<false>(motion, before, now, count, limit, movers);
    int64_t found = 0;
    int32_t k = 0;
    for (; k + lanes <= count; k += lanes)
        for (uint32_t bits = bits_of(hn::MaskFromVec(hn::LoadU(ints, movers + k))); bits != 0;
             bits &= bits - 1)
            movers[found++] = k + std::countr_zero(bits);
    for (; k < count; k++)
        if (movers[k])
            movers[found++] = k;
    return found;
}

template <bool with_wraps>
HWY_INLINE void locate_set(const Grid &grid, double set, const Vec3 *HWY_RESTRICT positions,
                           int64_t begin, int64_t end, int32_t *HWY_RESTRICT cells,
                           uint32_t *HWY_RESTRICT x, uint32_t *HWY_RESTRICT y,
                           uint32_t *HWY_RESTRICT z, Shift *HWY_RESTRICT wraps) {
    for (int64_t i = begin; i < end; i++) {
        const Location location = grid.locate({positions[i].x, positions[i].y, positions[i].z});
        cells[i] = grid.dense_key(set, location.cell);
        x[i] = low_word(location.point.x);
        y[i] = low_word(location.point.y);
        z[i] = low_word(location.point.z);
        if constexpr (with_wraps)
            wraps[i] = grid.shift_of(location.wraps);
    }
}

void locate(const Binning &binning, int64_t begin, int64_t end, const Located &out) {
    const Grid grid = *binning.grid;
    const int64_t edges[] = {begin, clamped<int64_t>(binning.owned, begin, end), end};
    for (int set = 0; set < 2; set++)
        if (binning.index.wraps)
            locate_set<true>(grid, set, binning.positions, edges[set], edges[set + 1], out.cells,
                             out.x, out.y, out.z, binning.index.wraps);
        else
            locate_set<false>(grid, set, binning.positions, edges[set], edges[set + 1], out.cells,
                              out.x, out.y, out.z, nullptr);
}

template <bool with_wraps>
HWY_INLINE void locate_sparse_set(const Grid &grid, double set, const Vec3 *HWY_RESTRICT positions,
                                  int64_t begin, int64_t end, uint64_t *HWY_RESTRICT keys,
                                  Ticks *HWY_RESTRICT ticks, Shift *HWY_RESTRICT wraps) {
    for (int64_t i = begin; i < end; i++) {
        const Location location =
            grid.locate_near({positions[i].x, positions[i].y, positions[i].z});
        keys[i] = grid.sparse_key<uint64_t>(set, location.cell);
        ticks[i] = {low_word(location.point.x), low_word(location.point.y),
                    low_word(location.point.z)};
        if constexpr (with_wraps)
            wraps[i] = grid.shift_of(location.wraps);
    }
}

void locate_sparse(const LocateSparse &stage, int64_t begin, int64_t end) {
    const Binning &binning = stage.binning;
    const Grid grid = *binning.grid;
    const int64_t edges[] = {
        begin, grid.sets > 1 ? clamped<int64_t>(binning.owned, begin, end) : end, end};
    for (int set = 0; set < 2; set++)
        if (binning.index.wraps)
            locate_sparse_set<true>(grid, set, binning.positions, edges[set], edges[set + 1],
                                    stage.sort.words, stage.ticks, binning.index.wraps);
        else
            locate_sparse_set<false>(grid, set, binning.positions, edges[set], edges[set + 1],
                                     stage.sort.words, stage.ticks, nullptr);
    std::iota(stage.sort.particles + begin, stage.sort.particles + end,
              static_cast<int32_t>(begin));
}

template <bool sorts>
HWY_INLINE void locate_root(const Grid grid, int32_t root, int32_t levels,
                            const Vec3 *HWY_RESTRICT positions, int64_t begin, int64_t end,
                            uint64_t *HWY_RESTRICT keys, CurvePoint *HWY_RESTRICT points,
                            Shift *HWY_RESTRICT wraps) {
    for (int64_t i = begin; i < end; i++) {
        Location location = grid.locate({positions[i].x, positions[i].y, positions[i].z});
        if constexpr (sorts)
            keys[i] = short_curve_key(location.cell, levels);
        else
            LocateOnCurve::stay_near(points[i].point.whole(), grid, location);
        const SplitPoint point = SplitPoint::of(location.point);
        points[i] = {
            {{point.high.x, point.high.y, point.high.z}, {point.low.x, point.low.y, point.low.z}},
            0,
            root};
        wraps[i] = grid.shift_of(location.wraps);
    }
}

void locate_on_curve(const LocateOnCurve &given, int64_t begin, int64_t end) {
    const LocateOnCurve stage = given;
    const KeyFormat format = stage.plan->key_format;
    for (auto i = static_cast<int32_t>(begin); i < end;) {
        const int32_t root = stage.root_of(i);
        const Grid grid = stage.frame_of(i).tree_grid();
        const int64_t past =
            smaller<int64_t>(smaller<int64_t>(stage.range_of(root).end, end), int64_t{i} + 256);
        if (*stage.sorting)
            locate_root<true>(grid, root, format.levels, stage.particles.positions, i, past,
                              stage.sort.words, stage.points, stage.curve.wraps);
        else
            locate_root<false>(grid, root, 0, stage.particles.positions, i, past, nullptr,
                               stage.points, stage.curve.wraps);
        for (; i < past; i++) {
            stage.sort.words[i] |= stage.add_size(i, grid, format) << 3 * format.levels;
            stage.sort.particles[i] = i;
        }
    }
}

void count_smaller(int32_t *values, int32_t count, int32_t *smaller_ones) {
    hn::StoreU(hn::Set(ints, INT32_MAX), ints, values + count);
    for (int32_t k = 0; k < count; k += lanes) {
        const Ints own = hn::LoadU(ints, values + k);
        Ints below = hn::Zero(ints);
        for (int32_t other = 0; other < count; other++)
            below =
                hn::Sub(below, hn::VecFromMask(ints, hn::Lt(hn::Set(ints, values[other]), own)));
        hn::StoreU(below, ints, smaller_ones + k);
    }
}
