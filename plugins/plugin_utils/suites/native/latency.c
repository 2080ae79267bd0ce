/* Memory latency. An operation is a load whose address the load before it gave.
 *
 *   size=BYTES      the working set
 *   stride=BYTES    from one pointer to the next
 *   order=random|sequential
 */
#include "pages.h"

enum { LOADS = 1 << 13 };

static char *area;
static size_t stride, stops;
static uint32_t *route; /* the stops, in the order of their visits */

static void **stop(uint64_t visit)
{
    return (void **)(area + route[visit % stops] * stride);
}

static void set_up(Worker *worker)
{
    uint64_t seed = 0x9e3779b97f4a7c15;
    bool shuffled = argument_is("order", "random");
    route = zeroed(stops, sizeof *route);
    for (size_t visit = 0; visit < stops; visit++) {
        size_t other = shuffled ? next_random(&seed) % (visit + 1) : visit;
        route[visit] = route[other];
        route[other] = visit;
    }
    area = map_pages(stops * stride);
    for (size_t visit = 0; visit < stops; visit++)
        *stop(visit) = stop(visit + 1);
    worker->state = stop(0);
}

static uint64_t step(Worker *worker)
{
    void **at = worker->state;
    for (int load = 0; load < LOADS; load++)
        at = *at;
    worker->state = at;
    return LOADS;
}

static bool verify(Worker *worker)
{
    locate_pages(area, stops * stride);
    return worker->state == stop(worker->done);
}

int main(int argc, char **argv)
{
    (void)argc;
    begin(argv);
    stride = number_argument("stride");
    if (worker_count != 1 || !stride || stride % sizeof(void *))
        fail("This takes one CPU, and a stride that is a multiple of %zu.", sizeof(void *));
    stops = number_argument("size") / stride;
    if (stops < 2 || stops > UINT32_MAX)
        fail("size= must be from 2 to %u strides.", UINT32_MAX);
    require_memory((double)stops * (stride + sizeof *route));
    return run(&(Benchmark){.set_up = set_up, .step = step, .verify = verify, .describe = describe_pages});
}
