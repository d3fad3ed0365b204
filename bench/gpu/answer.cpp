#include "answer.hpp"

#include <algorithm>
#include <stdexcept>

#include "context.hpp"

namespace bench {
namespace {

// A few roundings of a float coordinate, as a fraction of the box's edge.
constexpr double float_error = 0x1p-20;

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

std::vector<RowDigest> digest_on_host(const nbor_list &list) {
    std::vector<RowDigest> rows(list.rows);
    for (int64_t i = 0; i < list.rows; i++)
        rows[i] = digest_row(list, i);
    return rows;
}

Answer::Answer(const Workload &workload) {
    Context context(workload.options(NBOR_CPU));
    const auto rows_within = [&](double radius) {
        require(nbor_set_cutoff(context.get(), radius, 0));
        context.build(workload.host_system());
        return digest_on_host(context.list());
    };
    most_ = rows_within(workload.radius + float_error * workload.edge);
    exact_ = rows_within(workload.radius);
    fewest_ = rows_within(workload.radius - float_error * workload.edge);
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
