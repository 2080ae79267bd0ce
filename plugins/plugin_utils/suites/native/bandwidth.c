/* Memory bandwidth. An operation is a byte that the kernel's formula reads or writes.
 *
 *   kernel=copy|scale|add|triad
 *   size=BYTES    of each of the three arrays, which the workers divide among them
 *   stores=streaming|cached
 */
#include "pages.h"
#include "stores.h"

enum { CHUNK = 1 << 16, FACTOR = 3 };

typedef void Kernel(double *restrict out, const double *restrict a, const double *restrict b, size_t count);

#define KERNEL(name, formula)                                                                                  \
    static __attribute__((noinline)) void name(                                                                \
        double *restrict out, const double *restrict a, const double *restrict b, size_t count)                \
    {                                                                                                          \
        (void)b;                                                                                               \
        for (size_t i = 0; i < count; i++)                                                                     \
            out[i] = formula;                                                                                  \
    }                                                                                                          \
    static __attribute__((noinline)) void streaming_##name(                                                    \
        double *restrict out, const double *restrict first, const double *restrict second, size_t count)       \
    {                                                                                                          \
        size_t whole = count - count % (2 * LANES);                                                            \
        const Vector *a = (const Vector *)first, *b = (const Vector *)second;                                  \
        (void)b;                                                                                               \
        for (size_t i = 0; i < whole / LANES; i++) {                                                           \
            Vector low = formula;                                                                              \
            i++;                                                                                               \
            stream_pair((Vector *)out + i - 1, low, formula);                                                  \
        }                                                                                                      \
        end_stream();                                                                                          \
        name(out + whole, first + whole, second + whole, count - whole);                                       \
    }

KERNEL(copy, a[i])
KERNEL(scale, FACTOR * a[i])
KERNEL(add, a[i] + b[i])
KERNEL(triad, a[i] + FACTOR * b[i])

/* Each result is `times_a * a + times_b * b`, which is how it is verified. */
static const struct {
    const char *name;
    Kernel *cached, *streaming;
    int bytes, times_a, times_b;
} KERNELS[] = {
    {"copy", copy, streaming_copy, 16, 1, 0},
    {"scale", scale, streaming_scale, 16, FACTOR, 0},
    {"add", add, streaming_add, 24, 1, 1},
    {"triad", triad, streaming_triad, 24, 1, FACTOR},
}, *kernel;

typedef struct {
    double *out, *a, *b;
    size_t next;
} Arrays;

static Kernel *run_kernel;
static size_t elements; /* of each array, for one worker */

static void set_up(Worker *worker)
{
    Arrays *arrays = worker->state = zeroed(1, sizeof *arrays);
    /* The gap keeps equal places of the three arrays out of one cache set, and each array on a cache line. */
    size_t spacing = (elements + 511) / 512 * 512 + 168;
    arrays->out = map_pages(3 * spacing * sizeof(double));
    arrays->a = arrays->out + spacing;
    arrays->b = arrays->a + spacing;
    for (size_t i = 0; i < elements; i++) {
        arrays->out[i] = -1;
        arrays->a[i] = i % 1021 + 1;
        arrays->b[i] = i % 509 + 1;
    }
}

static uint64_t step(Worker *worker)
{
    Arrays *arrays = worker->state;
    size_t done = 0;
    while (done < CHUNK) {
        size_t at = arrays->next, count = elements - at < CHUNK ? elements - at : CHUNK;
        run_kernel(arrays->out + at, arrays->a + at, arrays->b + at, count);
        OPAQUE_MEMORY();
        arrays->next = at + count == elements ? 0 : at + count;
        done += count;
    }
    return done * kernel->bytes;
}

static bool verify(Worker *worker)
{
    Arrays *arrays = worker->state;
    size_t written = worker->done / kernel->bytes;
    locate_pages(arrays->out, 3 * elements * sizeof(double));
    for (size_t i = 0; i < elements && i < written; i++)
        if (arrays->out[i] != kernel->times_a * (i % 1021 + 1) + kernel->times_b * (i % 509 + 1))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    for (size_t index = 0; index < sizeof KERNELS / sizeof *KERNELS; index++)
        if (argument_is("kernel", KERNELS[index].name))
            kernel = &KERNELS[index];
    if (!kernel)
        fail("kernel= must be copy, scale, add or triad.");
    run_kernel = argument_is("stores", "streaming") ? kernel->streaming : kernel->cached;
    elements = number_argument("size") / sizeof(double) / worker_count;
    if (!elements)
        fail("size= leaves a worker with nothing.");
    require_memory(3 * number_argument("size"));
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify, .describe = describe_pages});
}
