// Writes a CSR list and all its outputs from its draft, a block of slots at a time. kernels.cpp
// includes this file once per instruction set.

class CsrWriter {
  public:
    HWY_INLINE explicit CsrWriter(const CsrJob &job)
        : job_(job), view_(job.view), list_(job.list), draft_(job.draft) {
        const double shift = job_.largest_shift;
        const double images = (2 * shift + 1) * (2 * shift + 1) * (2 * shift + 1);
        tabulates_ =
            shift <= most_tabulated_shift && 8 * images * view_.input.frame_count() <=
                                                 static_cast<double>(list_.offsets[list_.rows]);
        // Lanes past a block's entries are computed too, so they must hold valid words.
        for (Buffers &buffers : both_)
            std::ranges::fill(buffers.words, 0);
    }

    // `begin` must be a multiple of the block size.
    HWY_INLINE void write(int64_t begin, int64_t end) {
        const bool streams = job_.streamed != Streamed::nothing;
        row_ =
            std::upper_bound(list_.offsets, list_.offsets + list_.rows, begin) - list_.offsets - 1;
        for (int64_t first = begin; first < end; first += block) {
            count_ = static_cast<int32_t>(smaller(block, end - first));
            // The loops write past a block's end, so the next block must be this thread's too.
            in_place_ = job_.streamed != Streamed::all && first + block + spare <= end;
            out_ = in_place_ ? outputs_at(first) : buffers_->outputs();
            if (streams || list_.vectors.precision == NBOR_F32 || !list_.vectors)
                out_.vectors = buffers_->vectors;
            fill(first);
            if (has_reals())
                store_reals(first);
            if (streams && count_ == block)
                start_sending(first);
            else if (!in_place_)
                copy_out(first);
        }
        while (sent_ < block)
            send_some();
        if (streams)
            hwy::FlushStream();
    }

  private:
    static constexpr int64_t block = CsrJob::block;
    static constexpr int64_t spare = 2 * max_lanes;

    static constexpr int32_t most_tabulated_shift = 3;

    // Says how a block gets S times the cell. A table pays only with many entries per image.
    enum class ImageVectors { zero, tabulated, computed };

    struct alignas(32) ImageVector {
        Vec3 vector;
        double unused;
    };

    struct Outputs {
        int32_t *neighbors, *row_indices;
        Shift *shifts;
        Vec3 *vectors;
    };

    struct alignas(64) Buffers {
        int32_t neighbors[block + spare], row_indices[block + spare], words[block + spare];
        Shift shifts[block + spare];
        Vec3 vectors[block + spare], image_vectors[block + spare];

        HWY_INLINE Outputs outputs() { return {neighbors, row_indices, shifts, vectors}; }
    };

    // A Piece is the part of a row that lies in the block.
    struct Piece {
        int32_t row, begin, end;
    };

    HWY_INLINE bool has_reals() const {
        return job_.finishes && (list_.vectors || list_.distances);
    }

    HWY_INLINE Outputs outputs_at(int64_t slot) {
        return {list_.neighbors + slot,
                list_.row_indices ? list_.row_indices + slot : buffers_->row_indices,
                list_.shifts ? list_.shifts + slot : buffers_->shifts,
                list_.vectors ? static_cast<Vec3 *>(list_.vectors.data) + slot : nullptr};
    }

    HWY_INLINE void fill(int64_t first) {
        const bool shifted = copy_rows(first);
        split_entries(buffers_->words, draft_.format, out_.neighbors);
        if (list_.shifts && shifted)
            split_shifts(buffers_->words, draft_.format, out_.shifts);
        else if (list_.shifts)
            std::fill_n(out_.shifts, block, Shift{});
        if (!has_reals())
            return;
        if (!shifted) {
            set_vectors<ImageVectors::zero>();
        } else if (tabulates_) {
            set_vectors<ImageVectors::tabulated>();
        } else {
            set_image_vectors();
            set_vectors<ImageVectors::computed>();
        }
    }

    // Returns whether any entry may have a shift.
    HWY_INLINE bool copy_rows(int64_t first) {
        const Outputs out = out_;
        const Draft draft = draft_;
        const int64_t *offsets = list_.offsets;
        Ints all = hn::Zero(ints);
        int32_t pieces = 0;
        int64_t row = row_;
        int64_t fetched = in_place_ && !has_reals() ? block : 2 * block;
        for (int32_t done = 0, count = count_; done < count;) {
            while (offsets[row + 1] <= first + done)
                row++;
            // The draft's rows lie in the sorted order, not the caller's, so they are prefetched.
            const int64_t ahead = draft.offsets[smaller(row + 8, list_.rows - 1)];
            hwy::Prefetch(draft.words + ahead);
            hwy::Prefetch(draft.words + ahead + max_lanes);
            const int64_t from = draft.offsets[row] + (first - offsets[row]);
            const auto end =
                static_cast<int32_t>(smaller<int64_t>(offsets[row + 1] - first, count));
            const Ints index = hn::Set(ints, static_cast<int32_t>(row) + list_.index_base);
            for (int32_t k = done; k < end; k += lanes) {
                const Ints words = hn::IfThenElseZero(lanes_below(end - k),
                                                      hn::LoadU(ints, draft.words + (from + k)));
                all = hn::Or(all, words);
                hn::StoreU(words, ints, buffers_->words + k);
                hn::StoreU(index, ints, out.row_indices + k);
            }
            prefetch(out, fetched, end, false);
            send_some();
            pieces_[pieces++] = {static_cast<int32_t>(row), done, end};
            done = end;
        }
        row_ = row;
        piece_count_ = pieces;
        const Ints entry_mask = hn::Set(ints, static_cast<int32_t>(draft.format.entry_mask()));
        return !hn::AllTrue(ints, hn::Eq(hn::AndNot(entry_mask, all), hn::Zero(ints)));
    }

    HWY_INLINE static void split_entries(const int32_t *HWY_RESTRICT words, WordFormat format,
                                         int32_t *HWY_RESTRICT entries) {
        for (int64_t k = 0; k < block; k++)
            entries[k] = words[k] & static_cast<int32_t>(format.entry_mask());
    }

    HWY_INLINE static void split_shifts(const int32_t *HWY_RESTRICT words, WordFormat format,
                                        Shift *HWY_RESTRICT shifts) {
        for (int64_t k = 0; k < block; k++) {
            const Shift shift = format.shift_in(words[k]);
            shifts[k].a = shift.a;
            shifts[k].b = shift.b;
            shifts[k].c = shift.c;
        }
    }

    HWY_INLINE void set_image_vectors() {
        for (int32_t piece = 0; piece < piece_count_;) {
            const Frame &frame = view_.frame_of(pieces_[piece].row);
            const int32_t begin = pieces_[piece].begin;
            while (piece < piece_count_ &&
                   (!view_.systems || pieces_[piece].row < frame.particles.end))
                piece++;
            combine_rows(buffers_->words + begin, draft_.format,
                         divide_up(pieces_[piece - 1].end - begin, max_lanes), frame.cell,
                         buffers_->image_vectors + begin);
        }
    }

    HWY_INLINE static void combine_rows(const int32_t *HWY_RESTRICT words, WordFormat format,
                                        int64_t vectors, const Mat3 cell, Vec3 *HWY_RESTRICT out) {
        for (int64_t k = 0; k < vectors * max_lanes; k++) {
            const Vec3 vector = combine(to_vector(format.shift_in(words[k])), cell);
            out[k].x = vector.x;
            out[k].y = vector.y;
            out[k].z = vector.z;
        }
    }

    HWY_INLINE void tabulate(const Frame &frame) {
        if (std::exchange(tabulated_, &frame) == &frame)
            return;
        const auto most = static_cast<int32_t>(job_.largest_shift);
        for (int32_t c = -most; c <= most; c++)
            for (int32_t b = -most; b <= most; b++)
                for (int32_t a = -most; a <= most; a++)
                    table_[draft_.format.code_of({a, b, c})] = {
                        combine(to_vector({a, b, c}), frame.cell), 0};
    }

    // Computes displacement() on all three axes at once. A fourth lane spills into the next entry.
    template <ImageVectors images>
    HWY_INLINE void set_vectors() {
        constexpr hn::CappedTag<double, 4> axes;
        constexpr int64_t width = hn::MaxLanes(axes);
        const Outputs out = out_;
        const Vec3 *computed = buffers_->image_vectors;
        const auto *sources = reinterpret_cast<const double *>(view_.sources.positions);
        const auto *table = reinterpret_cast<const double *>(table_);
        HWY_ALIGN uint32_t particles[block], table_offsets[block];
        const WordFormat format = draft_.format;
        const uint32_t mask = list_.index_mask & format.entry_mask();
        for (int64_t k = 0, base = list_.index_base; k < block; k++) {
            const auto word = static_cast<uint32_t>(buffers_->words[k]);
            particles[k] = (word & mask) - static_cast<uint32_t>(base);
            if constexpr (images == ImageVectors::tabulated)
                table_offsets[k] = 4 * (word >> format.entry_bits & format.code_mask());
        }
        int64_t fetched = in_place_ ? block : 2 * block;
        for (const Piece piece : std::span(pieces_, piece_count_)) {
            prefetch(out, fetched, piece.end, job_.streamed == Streamed::nothing);
            send_some();
            if constexpr (images == ImageVectors::tabulated)
                tabulate(view_.frame_of(piece.row));
            hn::Vec<decltype(axes)> from[3];
            for (int64_t axis = 0; axis < 3; axis += width)
                from[axis] = hn::LoadU(axes, &view_.positions[piece.row].x + axis);
#pragma GCC unroll 4
            for (int64_t k = piece.begin; k < piece.end; k++)
                for (int64_t axis = 0; axis < 3; axis += width) {
                    auto d = hn::Sub(hn::LoadU(axes, sources + 3 * int64_t{particles[k]} + axis),
                                     from[axis]);
                    if constexpr (images == ImageVectors::tabulated)
                        d = hn::Add(d, hn::Load(axes, table + table_offsets[k] + axis));
                    if constexpr (images == ImageVectors::computed)
                        d = hn::Add(d, hn::LoadU(axes, &computed[k].x + axis));
                    hn::StoreU(d, axes, &out.vectors[k].x + axis);
                }
        }
    }

    // Prefetches as much of the next block's outputs as is done of this block. Otherwise those
    // cache lines would not load while the other loops compute.
    HWY_INLINE static void prefetch(const Outputs &out, int64_t &slot, int32_t done,
                                    bool with_vectors) {
        for (; slot < block + done; slot += 16) {
            hwy::Prefetch(out.neighbors + slot);
            hwy::Prefetch(out.row_indices + slot);
            for (int64_t line = 0; line < 3; line++)
                hwy::Prefetch(&out.shifts[slot].a + 16 * line);
            for (int64_t line = 0; with_vectors && line < 6; line++)
                hwy::Prefetch(&out.vectors[slot].x + 8 * line);
        }
    }

    HWY_INLINE void store_reals(int64_t first) const {
        const Vec3 *HWY_RESTRICT vectors = out_.vectors;
        const auto store_lengths = [&]<class Real>(Real *HWY_RESTRICT out) HWY_ATTR {
            for (int64_t k = 0, count = out ? count_ : 0; k < count; k++)
                out[first + k] = static_cast<Real>(length(vectors[k]));
        };
        if (list_.vectors.precision == NBOR_F64) {
            store_lengths(static_cast<double *>(list_.distances.data));
            return;
        }
        store_lengths(static_cast<float *>(list_.distances.data));
        auto *HWY_RESTRICT out = static_cast<float *>(list_.vectors.data);
        for (int64_t k = 0, count = out ? 3 * int64_t{count_} : 0; k < count; k++)
            out[3 * first + k] = static_cast<float>((&vectors->x)[k]);
    }

    // Calls move(from, to) for each array that has yet to reach the list.
    template <class Move>
    HWY_INLINE void each_array(const Outputs &from, int64_t first, const Move &move) const {
        if (from.neighbors != list_.neighbors + first) {
            move(from.neighbors, list_.neighbors + first);
            if (job_.finishes && list_.row_indices)
                move(from.row_indices, list_.row_indices + first);
            if (list_.shifts)
                move(from.shifts, list_.shifts + first);
        }
        if (job_.finishes && list_.vectors && list_.vectors.precision == NBOR_F64)
            move(from.vectors, static_cast<Vec3 *>(list_.vectors.data) + first);
    }

    HWY_INLINE void copy_out(int64_t first) const {
        each_array(out_, first, [&](const auto *from, auto *to) { std::copy_n(from, count_, to); });
    }

    // A full block covers whole cache lines, so its stores can bypass the cache. They are issued a
    // few at a time while the next block is computed, or the processor would wait for them.
    HWY_INLINE void start_sending(int64_t first) {
        while (sent_ < block)
            send_some();
        unsent_ = out_;
        unsent_first_ = first;
        sent_ = 0;
        buffers_ = buffers_ == both_ ? both_ + 1 : both_;
    }

    HWY_INLINE void send_some() {
        if (sent_ == block)
            return;
        const int64_t slot = std::exchange(sent_, sent_ + 16);
        each_array(unsent_, unsent_first_, [slot]<class T>(const T *from, T *to) HWY_ATTR {
            for (size_t k = 0; k < 16 * sizeof(T) / sizeof(float); k += lanes)
                hn::Stream(hn::Load(floats, reinterpret_cast<const float *>(from + slot) + k),
                           floats, reinterpret_cast<float *>(to + slot) + k);
        });
    }

    const CsrJob &job_;
    const SearchView &view_;
    const ListView list_;
    const Draft draft_;
    Buffers both_[2];
    Buffers *buffers_ = both_;
    Outputs unsent_{}; // These outputs of the last block are still being streamed.
    int64_t unsent_first_ = 0;
    int64_t sent_ = block;
    ImageVector table_[512]; // The table is indexed by WordFormat::code_of.
    const Frame *tabulated_ = nullptr;
    bool tabulates_ = false;
    Outputs out_{};
    Piece pieces_[block];
    int32_t piece_count_ = 0;
    int32_t count_ = 0;
    int64_t row_ = 0;
    bool in_place_ = false;
};

void write_csr(const CsrJob &job, int64_t begin, int64_t end) {
    CsrWriter(job).write(begin, end);
}
