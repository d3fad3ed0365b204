// Computes the vectors and distances of a list's entries. kernels.cpp includes this file once per
// instruction set.

inline constexpr int32_t geometry_block = 256;

// Computes displacement() on all three axes at once. A fourth lane spills into the next element of
// `out`. `shifts` may be null.
HWY_INLINE void set_displacements(const int32_t *entries, const Shift *shifts, int32_t count,
                                  const ListView &list, const Vec3 *own, const Vec3 *sources,
                                  const Mat3 &cell, Vec3 *HWY_RESTRICT out) {
    constexpr hn::CappedTag<double, 4> axes;
    constexpr int64_t width = hn::MaxLanes(axes);
    const uint32_t mask = list.index_mask;
    const auto *first = reinterpret_cast<const double *>(sources) - 3 * int64_t{list.index_base};
    hn::Vec<decltype(axes)> from[3];
    for (int64_t axis = 0; axis < 3; axis += width)
        from[axis] = hn::LoadU(axes, &own->x + axis);
    const auto difference = [&](int64_t k, int64_t axis) HWY_ATTR {
        const int64_t j = static_cast<uint32_t>(entries[k]) & mask;
        return hn::Sub(hn::LoadU(axes, first + 3 * j + axis), from[axis]);
    };
    // Away from the periodic faces all shifts are zero, and adding zero changes no vector.
    Ints any = hn::Zero(ints);
    for (int64_t k = 0; shifts && k < 3 * int64_t{count}; k += lanes)
        any = hn::Or(any, hn::IfThenElseZero(lanes_below(3 * int64_t{count} - k),
                                             hn::LoadU(ints, &shifts->a + k)));
    if (hn::AllTrue(ints, hn::Eq(any, hn::Zero(ints)))) {
#pragma GCC unroll 4
        for (int64_t k = 0; k < count; k++)
            for (int64_t axis = 0; axis < 3; axis += width)
                hn::StoreU(difference(k, axis), axes, &out[k].x + axis);
        return;
    }
    constexpr hn::Rebind<int32_t, decltype(axes)> digits;
    HWY_ALIGN double factors[3 * geometry_block + 4];
    for (int64_t k = 0; k < 3 * int64_t{count}; k += width)
        hn::Store(hn::PromoteTo(axes, hn::LoadU(digits, &shifts->a + k)), axes, factors + k);
    const Vec3 padded[] = {cell.a, cell.b, cell.c, {}};
    hn::Vec<decltype(axes)> rows[3][3];
    for (int row = 0; row < 3; row++)
        for (int64_t axis = 0; axis < 3; axis += width)
            rows[row][axis] = hn::LoadU(axes, &padded[row].x + axis);
    for (int64_t k = 0; k < count; k++)
        for (int64_t axis = 0; axis < 3; axis += width) {
            const auto term = [&](int row) HWY_ATTR {
                return hn::Mul(hn::Set(axes, factors[3 * k + row]), rows[row][axis]);
            };
            hn::StoreU(hn::Add(difference(k, axis), hn::Add(hn::Add(term(0), term(1)), term(2))),
                       axes, &out[k].x + axis);
        }
}

// Collects the vectors of consecutive slots, even from several rows, and writes them together.
class GeometryWriter {
  public:
    HWY_INLINE GeometryWriter(const ListView &list, const MeasureRow &measure)
        : list_(list), measure_(measure),
          streams_(list.vectors && list.vectors.precision == NBOR_F64 &&
                   list.capacity > (8 << 20) / int64_t{sizeof(Vec3)}) {}

    HWY_INLINE void add_row(int32_t i, int64_t slot, int32_t count) {
        if (!list_.vectors && !list_.distances)
            return;
        for (int32_t left = count; left > 0;) {
            if (slot != first_ + held_ * list_.stride)
                start_at(slot);
            const int32_t piece = smaller(left, room_ - held_);
            measure(i, slot, piece);
            held_ += piece;
            left -= piece;
            slot += piece * list_.stride;
            if (held_ == room_)
                start_at(slot);
        }
    }

    HWY_INLINE void close() {
        start_at(0);
        if (streams_)
            hwy::FlushStream();
    }

  private:
    HWY_INLINE void measure(int32_t i, int64_t slot, int32_t count) {
        int32_t entry_copies[geometry_block];
        Shift shift_copies[geometry_block + max_lanes];
        const int32_t *entries = list_.neighbors + slot;
        const Shift *shifts = list_.shifts ? list_.shifts + slot : nullptr;
        if (list_.stride != 1 || (list_.images && !shifts)) {
            for (int32_t k = 0; k < count; k++) {
                entry_copies[k] = entries[k * list_.stride];
                shift_copies[k] = list_.shift(slot + k * list_.stride);
            }
            entries = entry_copies;
            shifts = shift_copies;
        }
        set_displacements(entries, shifts, count, list_, measure_.positions + i,
                          measure_.source_positions, measure_.frames.of(i).cell, vectors_ + held_);
    }

    // Blocks end at multiples of their size, so that a full one covers whole cache lines.
    HWY_NOINLINE void start_at(int64_t slot) {
        if (list_.vectors.precision == NBOR_F64)
            write<double>();
        else
            write<float>();
        first_ = slot;
        held_ = 0;
        room_ =
            geometry_block - static_cast<int32_t>(list_.stride == 1 ? slot % geometry_block : 0);
    }

    template <class Real>
    HWY_INLINE void write() const {
        const int64_t count = held_;
        const Vec3 *HWY_RESTRICT in = vectors_;
        if (list_.stride != 1) {
            for (int64_t k = 0; k < count; k++)
                store_geometry(list_, first_ + k * list_.stride, in[k]);
            return;
        }
        if (auto *HWY_RESTRICT out = static_cast<Real *>(list_.distances.data))
            for (int64_t k = 0; k < count; k++)
                out[first_ + k] = static_cast<Real>(length(in[k]));
        auto *HWY_RESTRICT out = static_cast<Real *>(list_.vectors.data);
        if (streams_ && count == geometry_block)
            for (size_t k = 0; k < geometry_block * sizeof(Vec3) / sizeof(float); k += lanes)
                hn::Stream(hn::Load(floats, reinterpret_cast<const float *>(in) + k), floats,
                           reinterpret_cast<float *>(out + 3 * first_) + k);
        else if (out)
            for (int64_t k = 0; k < 3 * count; k++)
                out[3 * first_ + k] = static_cast<Real>((&in->x)[k]);
    }

    const ListView list_;
    const MeasureRow measure_;
    const bool streams_; // The vectors are too many for the cache, so their stores bypass it.
    int64_t first_ = 0;
    int32_t held_ = 0;
    int32_t room_ = geometry_block;
    alignas(64) Vec3 vectors_[geometry_block + 1];
};

// Runs FinishRow or RefreshRow for these places of the order of rows.
template <class Stage>
void visit_rows(const RowJob<Stage> &job, int64_t begin, int64_t end) {
    const Stage stage = job.stage;
    const ListView &list = stage.list;
    GeometryWriter geometry(list, stage.measure);
    for (int64_t place = begin; place < end; place++) {
        const int32_t i = job.row_order[place] - list.index_base;
        const Run row{list, list.offsets[i], list.total_counts[i]};
        stage.set_integers(i, row, Team{});
        geometry.add_row(i, row.first, static_cast<int32_t>(row.count));
    }
    geometry.close();
}
