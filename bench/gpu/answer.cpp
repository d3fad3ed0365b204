#include "answer.hpp"

#include <algorithm>
#include <stdexcept>

#include "context.hpp"

namespace bench {
namespace {

// A few roundings of a float coordinate, as a fraction of the box's edge.
constexpr double float_error = 0x1p-20;

uint64_t hash_of_slot(const nbor_list &list, int64_t slot) {
    constexpr uint64_t odd = 0x9E3779B97F4A7C15U;
    auto word = static_cast<uint64_t>(list.neighbors[slot]) + 1;
    for (int axis = 0; list.shifts && axis < 3; axis++)
        word = word * odd + static_cast<uint64_t>(list.shifts[3 * slot + axis]);
    word *= odd;
    return (word ^ word >> 32) * odd;
}

std::vector<RowDigest> rows_within(const Workload &workload, double radius) {
    nbor_options options = workload.options(NBOR_CPU);
    options.cutoff = radius;
    Context context(options);
    context.build(workload.host_system());
    return digest(context.list());
}

template <class IsRight>
void require_rows(const std::vector<RowDigest> &rows, const std::vector<RowDigest> &exact,
                  IsRight is_right) {
    if (rows.size() != exact.size())
        throw std::runtime_error("the list has the wrong number of rows");
    for (size_t i = 0; i < rows.size(); i++)
        if (!is_right(i))
            throw std::runtime_error("row " + std::to_string(i) + " is wrong: it has " +
                                     std::to_string(rows[i].count) + " entries, and NBOR_CPU's " +
                                     std::to_string(exact[i].count));
}

} // namespace

std::vector<RowDigest> digest(const nbor_list &list) {
    std::vector<RowDigest> rows(list.rows);
    for (int64_t i = 0; i < list.rows; i++) {
        rows[i].count = list.counts[i];
        for (int32_t k = 0; k < list.counts[i]; k++)
            rows[i].hash += hash_of_slot(list, list.offsets[i] + k * list.stride);
    }
    return rows;
}

Answer::Answer(const Workload &workload)
    : exact_(rows_within(workload, workload.radius)),
      fewest_(rows_within(workload, workload.radius - float_error * workload.edge)),
      most_(rows_within(workload, workload.radius + float_error * workload.edge)) {
    for (const RowDigest &row : exact_)
        entries_ += row.count;
}

int Answer::longest_row() const {
    return std::ranges::max(most_, {}, &RowDigest::count).count;
}

void Answer::require_exact(const std::vector<RowDigest> &rows) const {
    require_rows(rows, exact_, [&](size_t i) { return rows[i] == exact_[i]; });
}

void Answer::require_right_in_float(const std::vector<RowDigest> &rows) const {
    require_rows(rows, exact_, [&](size_t i) {
        if (fewest_[i].count == most_[i].count)
            return rows[i] == exact_[i];
        return fewest_[i].count <= rows[i].count && rows[i].count <= most_[i].count;
    });
}

} // namespace bench
