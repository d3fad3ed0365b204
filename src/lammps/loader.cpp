// The library that users load. It checks which LAMMPS it is in, and only then opens the module that
// uses LAMMPS's classes. It needs no symbol of LAMMPS or MPI itself, since LD_PRELOAD also puts it
// into mpirun and into every program that LAMMPS starts.
#include <cstdio>
#include <dlfcn.h>
#include <lmptype.h>
#include <mpi.h>
#include <string>

namespace {

#ifdef OPEN_MPI
constexpr bool built_for_open_mpi = true;
#else
constexpr bool built_for_open_mpi = false;
#endif

template <typename Function>
Function *find(void *library, const char *name) {
    return reinterpret_cast<Function *>(dlsym(library, name));
}

// LAMMPS's C interface is the same in every version, which its classes are not.
int setting(void *lmp, const char *name) {
    return find<int(void *, const char *)>(RTLD_DEFAULT, "lammps_extract_setting")(lmp, name);
}

// Why the module must not run in this LAMMPS; empty if it may.
std::string mismatch(void *lmp) {
    const int version = find<int(void *)>(RTLD_DEFAULT, "lammps_version")(lmp);
    if (version != NBOR_LAMMPS_VERSION)
        return "it was built for LAMMPS " + std::to_string(NBOR_LAMMPS_VERSION) +
               ", and this is LAMMPS " + std::to_string(version);
    if (setting(lmp, "tagint") != sizeof(LAMMPS_NS::tagint) ||
        setting(lmp, "bigint") != sizeof(LAMMPS_NS::bigint))
        return "it was built for other sizes of integers (LAMMPS_SIZES)";
    if (built_for_open_mpi != (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != nullptr))
        return "it was built for another MPI library";
    return "";
}

void load(void *lmp) {
    std::string refusal = mismatch(lmp);
    if (refusal.empty()) {
        if (void *module = dlopen(NBOR_LAMMPS_MODULE, RTLD_NOW))
            return find<void(void *)>(module, "nbor_lammps_install")(lmp);
        refusal = dlerror();
    }
    if (setting(lmp, "world_rank") <= 0)
        std::fprintf(stderr, "nbor: the plugin is refused, and LAMMPS builds its own lists: %s\n",
                     refusal.c_str());
}

// A program that has opened LAMMPS's library privately hides its symbols from the module.
void share_symbols_of(const void *address) {
    Dl_info library;
    if (dladdr(address, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

} // namespace

#pragma GCC visibility push(default)

// `plugin load` and LAMMPS_PLUGIN_PATH call this.
extern "C" void lammpsplugin_init(void *lmp, void * /*library*/, void *register_style) {
    share_symbols_of(register_style);
    load(lmp);
}

// Under LD_PRELOAD this stands in for LAMMPS::post_create, which runs at the start and after
// `clear`.
#define POST_CREATE "_ZN9LAMMPS_NS6LAMMPS11post_createEv"
extern "C" void interposed_post_create(void *lmp) __asm__(POST_CREATE);
extern "C" void interposed_post_create(void *lmp) {
    share_symbols_of(__builtin_return_address(0));
    find<void(void *)>(RTLD_NEXT, POST_CREATE)(lmp);
    load(lmp);
}

#pragma GCC visibility pop
