/* Tells ThreadSanitizer what libgomp, which it cannot see into, guarantees: a parallel region comes
 * after what precedes it, and before what follows. The linker's --wrap puts this in between. */
#include <sanitizer/tsan_interface.h>

typedef void Body(void *data);

void real_parallel(Body *body, void *data, unsigned threads,
                   unsigned flags) __asm__("__real_GOMP_parallel");
void own_parallel(Body *body, void *data, unsigned threads,
                  unsigned flags) __asm__("__wrap_GOMP_parallel");

typedef struct Region {
    Body *body;
    void *data;
    long start;
    long end;
} Region;

static void run_member(void *argument) {
    Region *region = argument;
    __tsan_acquire(&region->start);
    region->body(region->data);
    __tsan_release(&region->end);
}

void own_parallel(Body *body, void *data, unsigned threads, unsigned flags) {
    Region region = {body, data, 0, 0};
    __tsan_release(&region.start);
    real_parallel(run_member, &region, threads, flags);
    __tsan_acquire(&region.end);
}
