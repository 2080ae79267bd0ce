/* Large areas of memory, on a chosen NUMA node, with the result read back.
 *
 *   node=1|local         local: wherever the worker that first touches a page runs
 *   huge_pages=yes|no    whether to ask for transparent huge pages
 */
#include "harness.h"

#include <sys/mman.h>

enum { BIND_POLICY = 2, MOST_NODES = 1024, PAGES_SAMPLED = 256, HUGE_PAGE = 2 << 20 };

static size_t bytes_mapped, pages_seen, pages_on_node;

/* The figure after `name` in one of the kernel's tables of kilobytes, in bytes; negative if there is none. */
static double kernel_bytes(const char *path, const char *name)
{
    char line[256];
    double bytes = -1;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        if (!strncmp(line, name, strlen(name)))
            bytes = atof(line + strlen(name)) * 1024;
    if (file)
        fclose(file);
    return bytes;
}

/* Stop now rather than have the kernel kill a service to make room. */
static void require_memory(double bytes)
{
    double available = kernel_bytes("/proc/meminfo", "MemAvailable:");
    if (available >= 0 && bytes > 0.9 * available)
        fail("This needs %.0f MiB, and %.0f MiB are available. Lower size.", bytes / 0x1p20, available / 0x1p20);
}

static void bind_to_node(void *area, size_t bytes, unsigned node)
{
    unsigned long mask[MOST_NODES / 64] = {0};
    if (node < MOST_NODES)
        mask[node / 64] = 1UL << node % 64;
    if (syscall(SYS_mbind, area, bytes, BIND_POLICY, mask, MOST_NODES + 1, 0))
        fail("Cannot bind memory to NUMA node %u: %s.", node, strerror(errno));
}

static void *map_pages(size_t bytes)
{
    size_t whole = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *area = mmap(NULL, whole + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        fail("Cannot map %zu bytes: %s.", bytes, strerror(errno));
    area += -(uintptr_t)area % HUGE_PAGE;
    /* Only advice: describe_pages tells what came of it. */
    madvise(area, whole, argument_is("huge_pages", "yes") ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    if (!argument_is("node", "local"))
        bind_to_node(area, whole, (unsigned)number_argument("node"));
    __atomic_add_fetch(&bytes_mapped, whole, __ATOMIC_RELAXED);
    return area;
}

/* Ask the kernel on which nodes a sample of the area's pages lies. */
static void locate_pages(void *area, size_t bytes)
{
    void *pages[PAGES_SAMPLED];
    int nodes[PAGES_SAMPLED];
    if (argument_is("node", "local"))
        return;
    for (size_t index = 0; index < PAGES_SAMPLED; index++)
        pages[index] = (char *)area + bytes / PAGES_SAMPLED * index;
    if (syscall(SYS_move_pages, 0, PAGES_SAMPLED, pages, NULL, nodes, 0))
        return;
    int wanted = (int)number_argument("node");
    for (size_t index = 0; index < PAGES_SAMPLED; index++) {
        __atomic_add_fetch(&pages_seen, nodes[index] >= 0, __ATOMIC_RELAXED);
        __atomic_add_fetch(&pages_on_node, nodes[index] == wanted, __ATOMIC_RELAXED);
    }
}

static void print_share(const char *name, double part, double whole)
{
    if (part < 0 || whole <= 0)
        printf("\"%s\": null, ", name);
    else
        printf("\"%s\": %.4f, ", name, part < whole ? part / whole : 1);
}

static void describe_pages(void)
{
    print_share("node_share", pages_on_node, pages_seen);
    print_share("huge_page_share", kernel_bytes("/proc/self/smaps_rollup", "AnonHugePages:"), bytes_mapped);
}
