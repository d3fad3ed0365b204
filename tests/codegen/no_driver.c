/* A library with a GPU backend loads without that GPU's driver, says so, and builds on the CPU. */
#include <nbor.h>

#include <stdio.h>
#include <string.h>

static int refused(nbor_status status, const char *vendor) {
    const char *message = nbor_last_error();
    printf("%d: %s\n", status, message);
    const char *reason = strstr(message, "no usable GPU: ");
    return status == NBOR_NO_DEVICE && strstr(message, vendor) && reason &&
           reason[strlen("no usable GPU: ")] != '.';
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    const char *vendor = argv[1];
    const int32_t backend = strcmp(vendor, "CUDA") == 0 ? NBOR_CUDA : NBOR_HIP;
    const nbor_status query = nbor_query_backend(backend, NULL);
    if (query == NBOR_OK) {
        puts("skipped: this machine has such a GPU");
        return 77;
    }
    int good = refused(query, vendor);

    nbor_options options = {.struct_size = sizeof options, .backend = backend, .cutoff = 2};
    nbor_context *context = NULL;
    good &= refused(nbor_init(&options, &context), vendor);

    const double pair[] = {0, 0, 0, 1, 0, 0};
    const nbor_system system = {.struct_size = sizeof system, .count = 2, .positions = pair};
    nbor_list list = {.struct_size = sizeof list};
    options.backend = NBOR_AUTO;
    good &= !nbor_init(&options, &context) && !nbor_build(context, &system) &&
            !nbor_get(context, NBOR_HOST, &list) && list.entries == 2;
    good &= nbor_get(context, NBOR_DEVICE, &list) == NBOR_NO_DEVICE;
    nbor_free(context);
    return !good;
}
