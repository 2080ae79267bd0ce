/* Non-temporal stores, which write whole cache lines without reading them first.
 *
 * Some CPUs drop that read by themselves when they see a stream of ordinary stores, and others do not. The read is no
 * part of a formula's bytes, so with ordinary stores the same memory looks up to a third slower on the second kind.
 */
#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

typedef double Vector __attribute__((vector_size(LANES * sizeof(double)), may_alias));

/* Other architectures get ordinary stores. */
static inline void stream_pair(Vector *out, Vector low, Vector high)
{
#if defined(__AVX__)
    __asm__ volatile("vmovntpd %2, %0\n\tvmovntpd %3, %1" : "=m"(out[0]), "=m"(out[1]) : "x"(low), "x"(high));
#elif defined(__x86_64__)
    __asm__ volatile("movntpd %2, %0\n\tmovntpd %3, %1" : "=m"(out[0]), "=m"(out[1]) : "x"(low), "x"(high));
#elif defined(__aarch64__)
    __asm__ volatile("stnp %q1, %q2, [%0]" : : "r"(out), "w"(low), "w"(high) : "memory");
#else
    out[0] = low;
    out[1] = high;
#endif
}

static inline void end_stream(void)
{
#if defined(__x86_64__)
    __asm__ volatile("sfence" : : : "memory");
#endif
}
