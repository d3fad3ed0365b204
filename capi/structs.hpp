// Reading and writing the public structs, which a caller may know in an older or a newer size.
#pragma once

#include <algorithm>
#include <cstring>

#include "lib/base/error.hpp"

namespace nbor {

// Returns struct_size.
template <class Struct>
size_t check_struct(const Struct *given, const char *name) {
    require(given != nullptr, name, " is NULL");
    // Not a member access: the caller's struct may be shorter than ours.
    uint64_t size = 0;
    std::memcpy(&size, given, sizeof size);
    require(size >= sizeof size && size <= 4096 && size % 4 == 0, name, ".struct_size is ", size,
            "; set it to the size of the struct, ", sizeof(Struct), " in this version");
    const auto *bytes = reinterpret_cast<const unsigned char *>(given);
    for (size_t k = sizeof(Struct); k < size; k++)
        require(bytes[k] == 0, name, " has a nonzero field at byte ", k, ", which libnbor ",
                nbor_version(), " does not know; use a newer library, or check struct_size");
    return size;
}

// Fields that the caller does not know have their default.
template <class Struct>
Struct read_struct(const Struct *given, const char *name) {
    Struct value{};
    std::memcpy(&value, given, std::min(check_struct(given, name), sizeof value));
    return value;
}

template <class Struct>
void write_struct(Struct *target, Struct value, const char *name) {
    value.struct_size = check_struct(target, name);
    std::memcpy(target, &value, std::min<size_t>(value.struct_size, sizeof value));
}

} // namespace nbor
