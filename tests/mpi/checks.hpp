// A failed check ends all ranks at once: a test framework would leave the others waiting.
#pragma once

#include <nbor_mpi.h>

#include <string>
#include <vector>

#define CHECK(condition) ((condition) ? void() : check_failed(#condition, __FILE__, __LINE__))
#define SUCCEEDS(call) CHECK((call) == NBOR_OK)

[[noreturn]] void check_failed(const char *condition, const char *file, int line);

// Named in the report of a failure.
inline std::string current_case;

inline int rank = 0;
inline int ranks = 0;

template <class Struct>
Struct sized() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

int64_t over_ranks(int64_t value, MPI_Op operation);

// The values of all ranks, on all ranks.
template <class Value>
std::vector<Value> gathered(const std::vector<Value> &own) {
    const int bytes = static_cast<int>(own.size() * sizeof(Value));
    std::vector<int> sizes(ranks);
    std::vector<int> starts(ranks + 1);
    MPI_Allgather(&bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    for (int other = 0; other < ranks; ++other)
        starts[other + 1] = starts[other] + sizes[other];
    std::vector<Value> all(starts.back() / sizeof(Value));
    MPI_Allgatherv(own.data(), bytes, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                   MPI_COMM_WORLD);
    return all;
}

// The groups of tests. main() runs those named on the command line.
void test_pairs();
void test_balance();
void test_reuse();
void test_traffic();
void test_errors();
void test_standard();
void test_allocation_failures();
void test_node();
void test_emulated_gpu();
void test_huge_message();
