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
          needed_capacity_(needed_capacity) {
        for (int32_t place = 0; place < TileShape::block; place++)
            bits_[place] = static_cast<int32_t>(1U << shape_.bit_of(place));
    }

    HWY_INLINE void expect(std::span<const int32_t> rows) const {
        for (const int32_t i : rows)
            hwy::Prefetch(tiles_.places + i);
    }

    HWY_NOINLINE bool take(GroupHits &hits) {
        hits_ = &hits;
        writer_.bits.candidates = hits.candidates();
        uint32_t *const places = writer_.member_places;
        for (int32_t member = 0; member < hits.members(); member++)
            places[member] = tiles_.places[hits.particle(member)];
        places[hits.members()] = UINT32_MAX;
        Rows rows{this, &writer_.bits, places, hits.candidates(), 0};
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
        MemberBits *bits;
        const uint32_t *places;
        int64_t candidates, marked;

        HWY_INLINE BitCursor open_row(int32_t member) const {
            return {bits->members, sink->bits_[places[member] % TileShape::block], bits, marked};
        }

        HWY_INLINE void close_row(int32_t member, BitCursor row) {
            row.begin();
            bits->has_row_bits = false;
            marked = row.marked_count;
            if ((places[member] ^ places[member + 1]) >= TileShape::block || marked > candidates)
                sink->take_words(static_cast<int32_t>(places[member] / TileShape::block),
                                 std::exchange(marked, 0));
        }
    };

    HWY_INLINE int32_t row_count() const { return TileShape::block >> shape_.row_bits; }

    // Leaves all words 0.
    HWY_NOINLINE void take_words(int32_t block, int64_t marked_count) {
        if (block != block_)
            close_block();
        block_ = block;
        add_tiles(0);
        const std::span marked(writer_.bits.marked, marked_count);
        for (uint32_t level = 1; level <= 3 && marked_count > 0; level++) {
            const auto marks = static_cast<int32_t>(level << 30);
            if (std::ranges::count(marked, marks, &MemberBits::Marked::marks) == 0)
                continue;
            for (const MemberBits::Marked &hit : marked)
                writer_.bits.members[hit.candidate] |= hit.marks == marks ? hit.members : 0;
            add_tiles(marks);
        }
    }

    HWY_INLINE void add_tiles(int32_t marks) {
        const int32_t rows = shape_.rows(), columns = shape_.columns();
        if (rows == 4)
            columns == 8 ? add_tiles_of<4, 8>(marks) : add_tiles_of<4, 4>(marks);
        else if (rows == 2)
            columns == 8 ? add_tiles_of<2, 8>(marks) : add_tiles_of<2, 16>(marks);
        else
            add_tiles_of<8, 4>(marks);
    }

    template <int rows, int columns>
    HWY_NOINLINE void add_tiles_of(int32_t marks) {
        constexpr int32_t capacity = SegmentTable::capacity;
        int32_t segments = 0;
        hits_->each_whole_image([&](int32_t begin, int32_t end, Shift image) HWY_ATTR {
            const int64_t count = list_candidates(begin, end);
            for (int64_t k = 0; k < count;) {
                if (segments == capacity)
                    make_tiles<rows, columns>(std::exchange(segments, 0), marks);
                const int32_t first = segments;
                k = deal<columns>(k, count, segments);
                if (writer_.target.with_shifts) {
                    Shift *const images = writer_.segments.images;
                    std::fill(images + first, images + segments, image);
                    is_shifted_ |= !is_zero(image);
                }
            }
        });
        make_tiles<rows, columns>(segments, marks);
        for (int32_t k = 0, count = hits_->candidates(); k < count; k += lanes)
            hn::Store(hn::Zero(ints), ints, writer_.bits.members + k);
    }

    // Keeps the candidates that have any bit, with their places, and returns their number.
    HWY_INLINE int64_t list_candidates(int32_t begin, int32_t end) const {
        const int32_t *const members = writer_.bits.members;
        const int32_t *const entries = hits_->entries();
        int32_t *const words = writer_.listed_words;
        int32_t *const places = writer_.listed_places;
        const Ints base = hn::Set(ints, writer_.target.list.index_base);
        int64_t count = 0;
        // A store's address waits for the count, and loads wait for it. So they come a turn early.
        Ints own_words = hn::LoadU(ints, members + begin);
        Ints own_entries = hn::LoadU(ints, entries + begin);
        for (int64_t k = begin; k < end; k += lanes) {
            const Packing listed(hn::And(hn::Ne(own_words, hn::Zero(ints)), lanes_below(end - k)));
            const Ints packed_words = listed(own_words);
            const Ints particles = listed(hn::Sub(own_entries, base));
            own_words = hn::LoadU(ints, members + k + lanes);
            own_entries = hn::LoadU(ints, entries + k + lanes);
            hn::StoreU(packed_words, ints, words + count);
            hn::StoreU(particles, ints, places + count);
            count += listed.count;
        }
        const int32_t *const of_particle = tiles_.places;
#pragma GCC unroll 4
        for (int64_t k = 0; k < count; k++)
            places[k] = of_particle[places[k]];
        return count;
    }

    // Adds listed candidates from k on to the table, until it is full. Returns the next candidate.
    template <int columns>
    HWY_INLINE int64_t deal(int64_t k, int64_t count, int32_t &segments) const {
        constexpr uint32_t per_segment = TileShape::block / columns;
        constexpr uint32_t pitch = SegmentTable::capacity * per_segment;
        const SegmentTable table = writer_.segments;
        const int32_t *const words = writer_.listed_words;
        const auto *const places = reinterpret_cast<const uint32_t *>(writer_.listed_places);
        uint64_t last = segments;
        uint32_t before = places[k];
        const auto add = [&](uint32_t place, int32_t word) NBOR_INLINE_LAMBDA {
            last += (place ^ std::exchange(before, place)) >= TileShape::block ? 1 : 0;
            table.places[last] = static_cast<int32_t>(place);
            table.words[place % columns * pitch + place / columns % per_segment +
                        last * per_segment] = word;
        };
        for (; k + 4 <= count && last + 4 < SegmentTable::capacity; k += 4) {
            const uint32_t four[] = {places[k], places[k + 1], places[k + 2], places[k + 3]};
            const int32_t bits[] = {words[k], words[k + 1], words[k + 2], words[k + 3]};
            add(four[0], bits[0]);
            add(four[1], bits[1]);
            add(four[2], bits[2]);
            add(four[3], bits[3]);
        }
        for (; k < count &&
               (last + 1 < SegmentTable::capacity || (places[k] ^ before) < TileShape::block);
             k++)
            add(places[k], words[k]);
        segments = static_cast<int32_t>(last + 1);
        return k;
    }

    using Words = hn::Vec<hn::RebindToUnsigned<IntTag>>;

    // Exchanges each bit's number within its row for the number of its word, from `step` down. The
    // first `clusters` words are then the masks.
    template <int clusters, int step>
    HWY_INLINE static void transpose(Words *words) {
        constexpr uint32_t low = UINT32_MAX / ((1U << step) + 1);
        const Words lower = hn::Set(hn::RebindToUnsigned<IntTag>{}, low);
        constexpr int count = larger(clusters, step);
#pragma GCC unroll 16
        for (int k = 0; k < count; k++) {
            if constexpr (step >= clusters) {
                words[k] = hn::Or(words[k], hn::ShiftLeft<step>(words[k + step]));
            } else if ((k & step) == 0) {
                const Words change =
                    hn::And(hn::Xor(hn::ShiftRight<step>(words[k]), words[k + step]), lower);
                words[k] = hn::Xor(words[k], hn::ShiftLeft<step>(change));
                words[k + step] = hn::Xor(words[k + step], change);
            }
        }
        if constexpr (step > 1)
            transpose<clusters, step / 2>(words);
    }

    // Empties the table into the open rows.
    template <int rows, int columns>
    HWY_NOINLINE void make_tiles(int32_t segments, int32_t marks) {
        constexpr int clusters = TileShape::block / rows;
        constexpr int per_segment = TileShape::block / columns;
        constexpr int pitch = SegmentTable::capacity * per_segment;
        const SegmentTable table = writer_.segments;
        const int32_t count = segments * per_segment;
        const int32_t added = writer_.target.list.index_base | marks;
        HWY_ALIGN int32_t entries[pitch + lanes], masks[clusters][pitch];
        for (int32_t segment = 0; segment < segments; segment++)
            for (int32_t part = 0; part < per_segment; part++)
                entries[segment * per_segment + part] =
                    (table.places[segment] >> TileShape::block_bits) * per_segment + part + added;
        hn::StoreU(hn::Zero(ints), ints, entries + count);
        for (int32_t first = 0; first < count; first += lanes) {
            Words words[columns];
#pragma GCC unroll 16
            for (int column = 0; column < columns; column++) {
                int32_t *const own = table.words + column * pitch + first;
                words[column] = hn::BitCast(hn::RebindToUnsigned<IntTag>{}, hn::Load(ints, own));
                hn::Store(hn::Zero(ints), ints, own);
            }
            transpose<clusters, columns / 2>(words);
#pragma GCC unroll 16
            for (int cluster = 0; cluster < clusters; cluster++)
                hn::Store(hn::BitCast(ints, words[cluster]), ints, masks[cluster] + first);
        }
        for (int cluster = 0; cluster < clusters && needed_capacity_ == 0; cluster++)
            add_to_row<per_segment>(writer_.rows[cluster], masks[cluster], entries, count);
        is_shifted_ = false;
    }

    template <uint32_t per_segment>
    HWY_INLINE void add_to_row(OpenRow &given, const int32_t *masks, const int32_t *entries,
                               int32_t count) {
        int32_t *const numbers = writer_.numbers;
        const bool is_shifted = is_shifted_;
        OpenRow row = given;
        for (int32_t first = 0; first < count; first += lanes) {
            const Ints own_masks = hn::Load(ints, masks + first);
            const Packing listed(hn::Ne(own_masks, hn::Zero(ints)));
            const Ints own_entries = listed(hn::Load(ints, entries + first));
            store_packed(listed, own_masks, row.masks + row.count);
            hn::StoreU(own_entries, ints, row.entries + row.count);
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
    int64_t &needed_capacity_;
    int32_t bits_[TileShape::block]; // Each place in a block has this bit in a word.
    const GroupHits *hits_ = nullptr;
    int32_t block_ = no_block;
    bool is_shifted_ = false; // Some segment in the table has an image that is not zero.
};
