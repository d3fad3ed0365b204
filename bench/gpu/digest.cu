#include "digest.hpp"

#include "launch.cuh"

namespace bench {
namespace {

__global__ void digest_rows(nbor_list list, RowDigest *rows) {
    if (const int i = thread_index(); i < list.rows)
        rows[i] = digest_row(list, i);
}

} // namespace

std::vector<RowDigest> digest_on_device(const nbor_list &list) {
    DeviceArena arena;
    auto *rows = arena.allocate<RowDigest>(list.rows);
    launch(digest_rows, static_cast<int>(list.rows), 128, list, rows);
    return download(rows, list.rows);
}

} // namespace bench
