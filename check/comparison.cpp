#include "comparison.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace check {
namespace {

using std::to_string;

// The neighbor, and then its shift.
using Entry = std::array<int32_t, 4>;

// A faulty device may have written anything, and reading its list must not crash the report.
bool lies_inside(const nbor_list &list, int64_t row) {
    const int64_t first = list.offsets[row];
    const int64_t count = list.counts[row];
    return count == 0 || (count > 0 && first >= 0 && first < list.slots &&
                          first + (count - 1) * list.stride < list.slots);
}

std::vector<Entry> sorted_row(const nbor_list &list, int64_t row) {
    std::vector<Entry> entries(list.counts[row]);
    int64_t slot = list.offsets[row];
    for (Entry &entry : entries) {
        entry[0] = list.neighbors[slot];
        if (list.shifts != nullptr)
            std::copy_n(list.shifts + 3 * slot, 3, entry.begin() + 1);
        slot += list.stride;
    }
    std::sort(entries.begin(), entries.end());
    return entries;
}

std::string describe(const Entry &entry, bool with_shift) {
    std::string text = "neighbor " + to_string(entry[0]);
    if (with_shift)
        text += " with shift " + to_string(entry[1]) + ' ' + to_string(entry[2]) + ' ' +
                to_string(entry[3]);
    return text;
}

std::string difference_in_row(const nbor_list &found, const nbor_list &expected, int64_t row) {
    if (!lies_inside(found, row) || !lies_inside(expected, row))
        return "lies outside its list";
    const std::vector<Entry> has = sorted_row(found, row);
    const std::vector<Entry> needs = sorted_row(expected, row);
    const auto [extra, missing] = std::mismatch(has.begin(), has.end(), needs.begin(), needs.end());
    if (missing != needs.end() && (extra == has.end() || *missing < *extra))
        return "lacks " + describe(*missing, expected.shifts != nullptr);
    if (extra != has.end())
        return "has the extra " + describe(*extra, found.shifts != nullptr);
    return {};
}

} // namespace

std::string first_difference(const nbor_list &found, const nbor_list &expected) {
    if (found.rows != expected.rows)
        return "it has " + to_string(found.rows) + " rows, not " + to_string(expected.rows);
    for (int64_t row = 0; row < found.rows; ++row)
        if (const std::string text = difference_in_row(found, expected, row); !text.empty())
            return "row " + to_string(row) + ' ' + text;
    if (found.entries != expected.entries)
        return "it reports " + to_string(found.entries) + " entries, not " +
               to_string(expected.entries);
    return {};
}

} // namespace check
