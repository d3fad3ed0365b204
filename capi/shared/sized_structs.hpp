// Reads and writes the public structs. Each starts with its struct_size, because the caller may
// have been compiled against an older header with fewer fields, or a newer one with more.
//
// libnbor and libnbor_mpi both use this file, so it includes only nbor.h and the standard library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

#include "nbor.h"

namespace nbor {

// Each library reports this exception as NBOR_INVALID_ARGUMENT.
struct InvalidStruct : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

// Returns the caller's struct_size. `name` is the argument's name, and `known_size` is the size of
// the struct in this version of the library.
inline size_t check_struct(const void *given, const char *name, size_t known_size) {
    using std::to_string;
    constexpr uint64_t largest_plausible_size = 4096;
    if (given == nullptr)
        throw InvalidStruct(std::string(name) + " is NULL");
    uint64_t size = 0;
    std::memcpy(&size, given, sizeof size);
    if (size < sizeof size || size > largest_plausible_size || size % 4 != 0)
        throw InvalidStruct(std::string(name) + ".struct_size is " + to_string(size) +
                            "; set it to the size of the struct, " + to_string(known_size) +
                            " in this version");
    for (size_t byte = known_size; byte < size; byte++)
        if (static_cast<const unsigned char *>(given)[byte] != 0)
            throw InvalidStruct(std::string(name) + " has a nonzero field at byte " +
                                to_string(byte) + ", which nbor " + to_string(NBOR_VERSION_MAJOR) +
                                "." + to_string(NBOR_VERSION_MINOR) + "." +
                                to_string(NBOR_VERSION_PATCH) +
                                " does not know; use a newer library, or check struct_size");
    return size;
}

template <class Struct>
size_t check_struct(const Struct *given, const char *name) {
    return check_struct(given, name, sizeof(Struct));
}

// Returns a struct in which struct_size is set and every other field is zero.
template <class Struct>
Struct default_struct() {
    Struct value{};
    value.struct_size = sizeof value;
    return value;
}

// Returns a copy in this version's size. Fields that the caller's version lacks are zero.
template <class Struct>
Struct read_struct(const Struct *given, const char *name) {
    Struct value{};
    std::memcpy(&value, given, std::min(check_struct(given, name), sizeof value));
    value.struct_size = sizeof value;
    return value;
}

// Writes the fields that both versions have. The target keeps its struct_size.
template <class Struct>
void write_struct(Struct *target, Struct value, const char *name) {
    value.struct_size = check_struct(target, name);
    std::memcpy(target, &value, std::min<size_t>(value.struct_size, sizeof value));
}

} // namespace nbor
