// This GroupSink counts neighbors, fills histograms or joins clusters. kernels.cpp includes this
// file once per instruction set.

// Packs the numbers of a row's candidates. Their marks are of no interest here.
struct PlainNumberCursor : NumberCursor {
    template <class... Lanes>
    HWY_INLINE void take(const VectorHits<Lanes> &...hits) {
        NumberCursor::take(VectorHits<Lanes>{hits.first, hits.chosen, hn::Zero(ints)}...);
    }
};

// Measures a group's pairs by the defining formula, and counts them in their bins.
class GroupHistogram {
  public:
    HWY_NOINLINE GroupHistogram(AnalysisWriter &writer, const SearchView &view,
                                const GroupHits &hits)
        : writer_(writer), target_(writer.target), view_(view), hits_(hits), all_(writer.measured),
          system_(view.system_of(hits.particle(0))), is_shifted_(hits.may_be_shifted()) {
        if (writer.bins.system != system_)
            writer.bins.empty_into(target_);
        writer.bins.system = system_;
        const MeasuredCandidates all = all_;
        // Lanes that no row lists still need values.
        for (int32_t k = 0; k < hits.candidates(); k++) {
            const bool is_source = k >= hits.first_source();
            const Vec3 position = is_source ? view.sources.positions[hits.particle(k)] : Vec3{};
            all.at[0][k] = position.x;
            all.at[1][k] = position.y;
            all.at[2][k] = position.z;
            all.histograms[k] = is_source ? target_.histogram_of_source(hits.particle(k)) : 0;
        }
    }

    HWY_NOINLINE void add_row(int32_t i, std::span<const int32_t> candidates) {
        if (candidates.empty())
            return;
        const int32_t begin = candidates.front();
        const int32_t end = candidates.back() + 1;
        if (is_shifted_) {
            hold_vectors_for(hits_.row_wraps() ? hits_.row_wraps()[i] : Shift{});
            measure<true>(view_.positions[i], begin, end);
        } else {
            measure<false>(view_.positions[i], begin, end);
        }
        const MeasuredCandidates all = all_;
        const Bins bins = target_.bins;
        const int32_t own = target_.histogram_of_row(i);
        const auto rank_of = [&](int32_t k) { return bins.rank_in_step(all.d2[k], all.steps[k]); };
        int64_t *const counts = writer_.bins.counts;
        const int64_t ranks = OwnBins::ranks(target_);
        if (!counts)
            for (const int32_t k : candidates)
                target_.add_to_bin(system_, own + all.histograms[k], rank_of(k));
        else if (target_.type_count > 1)
            for (const int32_t k : candidates)
                counts[(own + all.histograms[k]) * ranks + rank_of(k)]++;
        else
            for (const int32_t k : candidates)
                counts[rank_of(k)]++;
    }

  private:
    // Rows of one group seldom differ in their wraps.
    HWY_INLINE void hold_vectors_for(Shift row_wraps) {
        if (held_wraps_ && is_zero(*held_wraps_ - row_wraps))
            return;
        held_wraps_ = row_wraps;
        const MeasuredCandidates all = all_;
        const Mat3 cell = view_.frames[system_].cell;
        const Shift *wraps = hits_.source_wraps();
        hits_.each_whole_image([&](int32_t begin, int32_t end, Shift image) HWY_ATTR {
            const Vec3 usual = combine(to_vector(image + row_wraps), cell);
            for (int32_t k = begin; k < end; k++) {
                const Shift own =
                    wraps && k >= hits_.first_source() ? wraps[hits_.particle(k)] : Shift{};
                const Vec3 vector =
                    is_zero(own) ? usual : combine(to_vector(image + row_wraps - own), cell);
                all.vectors[0][k] = vector.x;
                all.vectors[1][k] = vector.y;
                all.vectors[2][k] = vector.z;
            }
        });
    }

    // Measuring all candidates in vectors is faster than picking out the listed ones first.
    template <bool is_shifted>
    HWY_INLINE void measure(Vec3 from, int64_t begin, int64_t end) const {
        const MeasuredCandidates all = all_;
        const Bins bins = target_.bins;
#pragma omp simd
        for (int64_t k = begin; k < end; k++) {
            double x = all.at[0][k] - from.x;
            double y = all.at[1][k] - from.y;
            double z = all.at[2][k] - from.z;
            if constexpr (is_shifted) {
                x += all.vectors[0][k];
                y += all.vectors[1][k];
                z += all.vectors[2][k];
            }
            const double d2 = (x * x + y * y) + z * z;
            all.d2[k] = d2;
            all.steps[k] = bins.step_of(d2);
        }
    }

    AnalysisWriter &writer_;
    const AnalysisTarget &target_;
    const SearchView &view_;
    const GroupHits &hits_;
    const MeasuredCandidates &all_;
    const int32_t system_;
    const bool is_shifted_;
    std::optional<Shift> held_wraps_;
};

class AnalysisSink {
  public:
    HWY_INLINE AnalysisSink(AnalysisWriter &writer, const SearchView &view)
        : writer_(writer), view_(view) {}

    HWY_INLINE static void expect(std::span<const int32_t>) {}

    HWY_NOINLINE bool take(GroupHits &hits) {
        const AnalysisTarget &target = writer_.target;
        if (target.kind == AnalysisKind::counts) {
            Counts rows{&hits, target.results};
            hits.sweep(rows);
            return true;
        }
        std::optional<GroupHistogram> histogram;
        if (target.kind == AnalysisKind::histogram)
            histogram.emplace(writer_, view_, hits);
        Pairs rows{&hits, &writer_, histogram ? &*histogram : nullptr};
        hits.sweep(rows);
        return true;
    }

  private:
    struct Counts {
        const GroupHits *hits;
        int64_t *results;

        HWY_INLINE static CountingCursor open_row(int32_t) { return {}; }
        HWY_INLINE void close_row(int32_t member, CountingCursor row) const {
            results[hits->particle(member)] = row.count;
        }
    };

    struct Pairs {
        const GroupHits *hits;
        AnalysisWriter *writer;
        GroupHistogram *histogram; // Without one, the pairs are joined.

        HWY_INLINE PlainNumberCursor open_row(int32_t) const { return {{{}, writer->row}}; }
        HWY_INLINE void close_row(int32_t member, const PlainNumberCursor &row) const {
            const std::span<const int32_t> candidates(row.out, row.out + row.count);
            if (histogram)
                histogram->add_row(hits->particle(member), candidates);
            else
                join(hits->particle(member), candidates);
        }

        HWY_NOINLINE void join(int32_t root, std::span<const int32_t> candidates) const {
            const Forest forest = writer->target.forest;
            for (const int32_t k : candidates)
                root = forest.join(root, hits->particle(k));
        }
    };

    AnalysisWriter &writer_;
    const SearchView &view_;
};
