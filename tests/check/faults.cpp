// Stands between nbor-check and the library, and plants the fault that FAULT names on the device
// that FAULTY_DEVICE names, such as cpu or hip:1.
#include <cstdlib>
#include <map>
#include <string>

#include "nbor.h"

// The linker's --wrap option fixes these symbols.
decltype(nbor_init) real_init asm("__real_nbor_init");
decltype(nbor_init) faulty_init asm("__wrap_nbor_init");
decltype(nbor_get) real_get asm("__real_nbor_get");
decltype(nbor_get) faulty_get asm("__wrap_nbor_get");

namespace {

std::map<nbor_context *, std::string> faults;

std::string setting(const char *name) {
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string fault_for(const nbor_options &options) {
    std::string device = nbor_backend_name(options.backend);
    if (options.gpu != 0)
        device += ':' + std::to_string(options.gpu - 1);
    return device == setting("FAULTY_DEVICE") ? setting("FAULT") : "";
}

template <class Value>
Value &writable(const Value &value) {
    return const_cast<Value &>(value);
}

// The middle row has neighbors in every sample, whatever its rule of pairs.
void plant(const std::string &fault, nbor_list &list) {
    const int64_t row = list.rows / 2;
    const int64_t slot = list.offsets[row];
    if (fault == "lost" || (fault == "lost_when_large" && list.rows > 1000))
        --writable(list.counts[row]);
    else if (fault == "stranger")
        writable(list.neighbors[slot]) = -7;
    else if (fault == "shift" && list.shifts != nullptr)
        writable(list.shifts[3 * slot + 2]) = -9;
    else if (fault == "wild_count")
        writable(list.counts[row]) = INT32_MAX;
    else if (fault == "wild_offset")
        writable(list.offsets[row]) = -1;
    else if (fault == "rows")
        --list.rows;
    else if (fault == "entries")
        ++list.entries;
}

} // namespace

nbor_status faulty_init(const nbor_options *options, nbor_context **context) {
    const std::string fault = fault_for(*options);
    nbor_options changed = *options;
    if (fault == "unusable")
        changed.gpu = NBOR_GPU(99);
    else if (fault == "no_memory")
        changed.max_bytes = 1000;
    const nbor_status status = real_init(&changed, context);
    faults[*context] = fault;
    return status;
}

nbor_status faulty_get(nbor_context *context, int32_t memory, nbor_list *list) {
    const nbor_status status = real_get(context, memory, list);
    if (status == NBOR_OK)
        plant(faults[context], *list);
    return status;
}
