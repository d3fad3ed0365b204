// The caller's structs, which may be older or newer than this library's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "failure.hpp"

namespace nbor::mpi {

template <class Struct>
Struct blank() {
    Struct result{};
    result.struct_size = sizeof(Struct);
    return result;
}

// Fields that the caller's version lacks are zero.
template <class Struct>
Struct accept(const Struct *given, const char *name) {
    constexpr uint64_t implausible_size = 4096;
    expect(given != nullptr, name, " is NULL");
    const uint64_t size = given->struct_size;
    expect(size >= sizeof size && size <= implausible_size && size % 4 == 0, name,
           ": struct_size is ", size, "; set it to the size of the struct");
    const auto *bytes = reinterpret_cast<const unsigned char *>(given);
    const size_t known = std::min<size_t>(size, sizeof(Struct));
    expect(std::all_of(bytes + known, bytes + size, [](unsigned char byte) { return byte == 0; }),
           name, " sets fields that this libnbor_mpi does not know; use a newer library");
    Struct result{};
    std::memcpy(&result, given, known);
    result.struct_size = sizeof(Struct);
    return result;
}

// The destination has been through accept(). It keeps its struct_size.
template <class Struct>
void deliver(Struct value, Struct *destination) {
    value.struct_size = destination->struct_size;
    std::memcpy(destination, &value, std::min<size_t>(value.struct_size, sizeof value));
}

} // namespace nbor::mpi
