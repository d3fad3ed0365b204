// This GroupSink makes tiles. kernels.cpp includes this file once per instruction set.
//
// It works on one block of rows at a time. The sweep leaves a word of those rows' bits for each
// candidate. The words are dealt into a SegmentTable, where a few shifts of whole vectors turn them
// into the masks of many tiles at once.

class TileSink {
  public:
    // The sink asks for more room through `needed_capacity`, as a gather does.
    HWY_INLINE TileSink(TileWriter &writer, int64_t &needed_capacity)
        : writer_(writer), tiles_(writer.target.tiles), shape_(tiles_.shape),
          pitch_(SegmentTable::pitch(shape_)),
          segment_bits_(TileShape::block_bits - shape_.column_bits),
          needed_capacity_(needed_capacity) {
        for (int32_t place = 0; place < TileShape::block; place++) {
            bits_[place] = static_cast<int32_t>(1U << shape_.bit_of(place));
            columns_[place] =
                (place & (shape_.columns() - 1)) * pitch_ + (place >> shape_.column_bits);
        }
    }

    HWY_INLINE void expect(std::span<const int32_t> rows) const {
        for (const int32_t i : rows)
            hwy::Prefetch(tiles_.places + i);
    }

    HWY_NOINLINE bool take(GroupHits &hits) {
        hits_ = &hits;
        writer_.bits.candidates = hits.candidates();
        clear_words();
        Rows rows{this, 0};
        hits.sweep(rows);
        // Large groups check the entry limit at once, since a batch of them could take seconds.
        return needed_capacity_ == 0 && (hits.candidates() < 4096 || writer_.placer.report());
    }

    // Places the rows of the open block. No later group has a member in it.
    HWY_NOINLINE void close_block() {
        if (block_ == no_block || needed_capacity_ > 0)
            return;
        const int32_t first = block_ << (TileShape::block_bits - shape_.row_bits);
        const int64_t count = smaller<int64_t>(row_count(), writer_.target.list.rows - first);
        for (int32_t row = 0; row < count; row++)
            place(first + row, writer_.rows[row]);
    }

  private:
    static constexpr int32_t no_block = -1;

    struct Rows {
        TileSink *sink;
        int64_t marked;

        HWY_INLINE BitCursor open_row(int32_t member) const {
            MemberBits &bits = sink->writer_.bits;
            return {bits.members, sink->bits_[sink->place_of(member) % TileShape::block], &bits,
                    marked};
        }

        HWY_INLINE void close_row(int32_t member, BitCursor row) {
            row.begin();
            sink->writer_.bits.has_row_bits = false;
            marked = row.marked_count;
            const uint32_t block = sink->place_of(member) / TileShape::block;
            const bool is_last = member + 1 == sink->hits_->members();
            if (is_last || sink->place_of(member + 1) / TileShape::block != block ||
                marked > sink->hits_->candidates())
                sink->take_words(static_cast<int32_t>(block), std::exchange(marked, 0), is_last);
        }
    };

    HWY_INLINE uint32_t place_of(int32_t member) const {
        return tiles_.places[hits_->particle(member)];
    }
    HWY_INLINE int32_t row_count() const { return TileShape::block >> shape_.row_bits; }

    HWY_INLINE void clear_words() const {
        std::fill_n(writer_.bits.members, hits_->candidates() + 4 * lanes, 0);
    }

    HWY_NOINLINE void take_words(int32_t block, int64_t marked_count, bool is_last) {
        if (block != block_)
            close_block();
        block_ = block;
        add_tiles(0);
        const std::span marked(writer_.bits.marked, marked_count);
        for (uint32_t level = 1; level <= 3 && marked_count > 0; level++) {
            const auto marks = static_cast<int32_t>(level << 30);
            if (std::ranges::count(marked, marks, &MemberBits::Marked::marks) == 0)
                continue;
            clear_words();
            for (const MemberBits::Marked &hit : marked)
                writer_.bits.members[hit.candidate] |= hit.marks == marks ? hit.members : 0;
            add_tiles(marks);
        }
        if (!is_last)
            clear_words();
    }

    HWY_INLINE void add_tiles(int32_t marks) {
        int32_t segments = 0;
        hits_->each_whole_image([&](int32_t begin, int32_t end, Shift image) HWY_ATTR {
            segments = deal(list_candidates(begin, end), image, marks, segments);
        });
        empty_table(segments, marks);
    }

    // Keeps the candidates that have any bit, and returns their number.
    HWY_INLINE int64_t list_candidates(int32_t begin, int32_t end) const {
        const int32_t *const members = writer_.bits.members;
        const int32_t *const entries = hits_->entries();
        int32_t *const listed_words = writer_.listed_words;
        int32_t *const listed_entries = writer_.listed_entries;
        int64_t count = 0;
        for (int64_t k = begin; k < end; k += lanes) {
            const Ints words = hn::LoadU(ints, members + k);
            const Packing listed(hn::And(hn::Ne(words, hn::Zero(ints)), lanes_below(end - k)));
            store_packed(listed, words, listed_words + count);
            store_packed(listed, hn::LoadU(ints, entries + k), listed_entries + count);
            count += listed.count;
        }
        return count;
    }

    // Adds the listed candidates of one image to the table, and returns its segments.
    HWY_INLINE int32_t deal(int64_t count, Shift image, int32_t marks, int32_t segments) {
        const SegmentTable table = writer_.segments;
        const int32_t *const words = writer_.listed_words;
        const int32_t *const entries = writer_.listed_entries;
        const int32_t *const places = tiles_.places;
        const int64_t base = writer_.target.list.index_base;
        const int64_t step = 1 << segment_bits_;
        for (int64_t k = 0; k < count;) {
            if (segments == SegmentTable::capacity)
                empty_table(std::exchange(segments, 0), marks);
            const int32_t first = segments;
            int64_t last = first - 1;
            for (uint32_t before = UINT32_MAX; k < count; k++) {
                const uint32_t place = places[entries[k] - base];
                const uint32_t block = place / TileShape::block;
                const int64_t segment = last + (block != std::exchange(before, block) ? 1 : 0);
                if (HWY_UNLIKELY(segment == SegmentTable::capacity))
                    break;
                last = segment;
                table.blocks[last] = static_cast<int32_t>(block);
                table.words[columns_[place % TileShape::block] + last * step] = words[k];
            }
            segments = static_cast<int32_t>(last + 1);
            if (writer_.target.with_shifts) {
                std::fill(table.images + first, table.images + segments, image);
                is_shifted_ |= !is_zero(image);
            }
        }
        return segments;
    }

    HWY_INLINE void empty_table(int32_t segments, int32_t marks) {
        if (shape_.column_bits == 2)
            make_tiles<4>(segments, marks);
        else if (shape_.column_bits == 3)
            make_tiles<8>(segments, marks);
        else
            make_tiles<16>(segments, marks);
    }

    template <int columns>
    HWY_NOINLINE void make_tiles(int32_t segments, int32_t marks) {
        constexpr int per_segment = TileShape::block / columns;
        constexpr int pitch = SegmentTable::capacity * per_segment;
        const SegmentTable table = writer_.segments;
        const int32_t count = segments * per_segment;
        const int32_t base = writer_.target.list.index_base;
        HWY_ALIGN int32_t entries[pitch + lanes];
        for (int32_t segment = 0; segment < segments; segment++)
            for (int32_t part = 0; part < per_segment; part++)
                entries[segment * per_segment + part] =
                    (table.blocks[segment] * per_segment + part + base) | marks;
        hn::StoreU(hn::Zero(ints), ints, entries + count);
        for (int32_t row = 0; row < row_count() && needed_capacity_ == 0; row++)
            add_to_row<columns>(writer_.rows[row], shape_.first_bit_of(row), entries, count);
        for (int32_t first = 0; first < count; first += lanes)
            for (int column = 0; column < columns; column++)
                hn::Store(hn::Zero(ints), ints, table.words + column * pitch + first);
        is_shifted_ = false;
    }

    template <int columns>
    HWY_INLINE void add_to_row(OpenRow &given, int first_bit, const int32_t *entries,
                               int32_t count) {
        constexpr int per_segment = TileShape::block / columns;
        constexpr int pitch = SegmentTable::capacity * per_segment;
        const int32_t *const words = writer_.segments.words;
        int32_t *const numbers = writer_.numbers;
        const bool is_shifted = is_shifted_;
        OpenRow row = given;
        constexpr hn::RebindToUnsigned<IntTag> unsigneds;
        const auto own_bits = hn::Set(unsigneds, shape_.first_column() << first_bit);
        for (int32_t first = 0; first < count; first += lanes) {
            auto masks = hn::Zero(unsigneds);
            for (int column = columns - 1; column >= 0; column--) {
                const auto bits =
                    hn::BitCast(unsigneds, hn::Load(ints, words + column * pitch + first));
                masks = hn::Or(hn::Add(masks, masks),
                               hn::ShiftRightSame(hn::And(bits, own_bits), first_bit));
            }
            const Packing listed(hn::Ne(hn::BitCast(ints, masks), hn::Zero(ints)));
            store_packed(listed, hn::BitCast(ints, masks), row.masks + row.count);
            store_packed(listed, hn::Load(ints, entries + first), row.entries + row.count);
            if (is_shifted)
                store_packed(listed, CandidateNumbers::from(first),
                             numbers + (row.count - given.count));
            row.count += listed.count;
        }
        if (is_shifted) {
            std::fill(row.shifts + row.shift_count, row.shifts + given.count, Shift{});
            const Shift *const images = writer_.segments.images;
            for (int64_t k = given.count; k < row.count; k++)
                row.shifts[k] =
                    images[static_cast<uint32_t>(numbers[k - given.count]) / per_segment];
            row.shift_count = row.count;
        }
        given = row;
        if (row.count > writer_.row_capacity)
            needed_capacity_ = 2 * row.count;
    }

    HWY_INLINE void place(int32_t cluster, OpenRow &row) {
        const int64_t count = std::exchange(row.count, 0);
        const int64_t shift_count = std::exchange(row.shift_count, 0);
        const int64_t first = writer_.placer.place(cluster, static_cast<int32_t>(count));
        if (first == RowPlacer::no_slot || count == 0)
            return;
        const TileTarget &target = writer_.target;
        const ListView &list = target.list;
        std::memcpy(list.neighbors + first, row.entries, 4 * count);
        std::memcpy(list.masks + first, row.masks, 4 * count);
        if (list.shifts) {
            std::copy_n(row.shifts, shift_count, list.shifts + first);
            std::fill(list.shifts + first + shift_count, list.shifts + first + count, Shift{});
        }
        if (!list.images)
            return;
        for (int64_t k = 0; k < shift_count; k++)
            target.store_shift(cluster, first + k, row.shifts[k]);
        std::fill(list.images + first + shift_count, list.images + first + count,
                  uint16_t{NBOR_IMAGE_COUNT / 2});
    }

    TileWriter &writer_;
    const TileOrder tiles_;
    const TileShape shape_;
    const int32_t pitch_;
    const int32_t segment_bits_;
    int64_t &needed_capacity_;
    // For each place in a block, these have its bit in a word and its column's start in the table.
    int32_t bits_[TileShape::block], columns_[TileShape::block];
    const GroupHits *hits_ = nullptr;
    int32_t block_ = no_block;
    bool is_shifted_ = false; // Some segment in the table has an image that is not zero.
};
