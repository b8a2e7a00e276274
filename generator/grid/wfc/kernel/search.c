/* The inner loops of the grid search. Each must do exactly what its namesake in Python does.
 *
 * Python owns all memory, so this needs no C library, and builds for every platform with one compiler.
 * A set of variants is `words` 64-bit words, the lowest first.
 */

#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
#ifdef _MSC_VER
#include <intrin.h>
#define INLINE static __forceinline
#else
#define INLINE static inline __attribute__((always_inline))
#endif

typedef uint64_t Word;

enum { NO_CONFLICT = -1, NO_TILE = -1 };

/* Mirrors `State` in library.py. */
typedef struct {
    int64_t cells, links, words;
    /* By cell and link: the cell beyond, or `cells` for none. */
    const int32_t *beyond;
    /* A set is read in digits of so many bits. By a digit's place and value: what it allows beyond each link. */
    const Word *unions;
    int64_t digit_bits;
    const double *chances;
    /* By slot: a set of variants, and then what it allows beyond each link. */
    Word *memo;
    int64_t memo_slots;

    /* By cell, with a last, empty entry for no cell. */
    Word *options;
    /* A ring, with room for every cell besides those that it starts with. */
    int32_t *queue;
    int64_t queue_size;
    uint8_t *is_queued;
    /* The cells that changed, and what they held. One narrowing adds each cell at most once. */
    int32_t *trail_cells;
    Word *trail_options;
    int64_t trail_length;
    int64_t *last_narrowing;
    int64_t narrowing;

    /* Room for a number for each variant. */
    double *running_sums;

    /* The state of Python's `random.Random`: 624 words, and how many of them are used. */
    uint32_t *twister;
    /* Where a scan stands: its cell, the variant last chosen, and the conflict that this met. */
    int64_t front, choice, conflict;
} State;

/* Raise it with each change to `State` or to a function, here and in library.py. */
EXPORT int64_t revision(void) { return 2; }

/* setuptools builds this as an extension module, and on Windows its linker insists on the name. */
EXPORT void *PyInit_compiled(void) { return 0; }

#if defined(_WIN32) && defined(NO_C_LIBRARY)
/* Windows calls this on loading a library. As a rule the C library brings it. */
int _DllMainCRTStartup(void *library, uint32_t reason, void *reserved) { return 1; }
#endif

/* Sets of variants */

INLINE int64_t highest_bit(Word word) {
#ifdef _MSC_VER
    unsigned long index;
    _BitScanReverse64(&index, word);
    return index;
#else
    return 63 - __builtin_clzll(word);
#endif
}

INLINE void copy(Word *to, const Word *from, int64_t words) {
    for (int64_t at = 0; at < words; at++) to[at] = from[at];
}

INLINE int is_decided(const Word *set, int64_t words) {
    int seen = 0;
    for (int64_t at = 0; at < words; at++) {
        if (set[at] && (seen++ || set[at] & (set[at] - 1))) return 0;
    }
    return 1;
}

/* Propagation */

static void work_out_supports(const State *state, const Word *held, Word *supports) {
    const int64_t size = state->links * state->words, bits = state->digit_bits, values = (int64_t)1 << bits;
    for (int64_t at = 0; at < size; at++) supports[at] = 0;
    for (int64_t word = 0; word < state->words; word++) {
        int64_t place = word * 64 / bits;
        for (Word left = held[word]; left; left >>= bits, place++) {
            const int64_t digit = (int64_t)(left & (Word)(values - 1));
            const Word *allowed = state->unions + (place * values + digit) * size;
            if (digit) {
                for (int64_t at = 0; at < size; at++) supports[at] |= allowed[at];
            }
        }
    }
}

/* What a set allows beyond each link. A slot of the memo holds the last set that fell on it. */
INLINE const Word *supports_of(const State *state, const Word *held, int64_t words) {
    Word hash = 0, difference = 0;
    for (int64_t at = 0; at < words; at++) hash = ((hash >> 29 | hash << 35) ^ held[at]) * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15u;
    Word *slot = state->memo + (int64_t)((hash >> 32) * (Word)state->memo_slots >> 32) * (state->links + 1) * words;
    for (int64_t at = 0; at < words; at++) difference |= slot[at] ^ held[at];
    if (difference) {
        copy(slot, held, words);
        work_out_supports(state, held, slot + words);
    }
    return slot + words;
}

INLINE void remember(State *state, int64_t cell, int64_t words) {
    if (state->last_narrowing[cell] == state->narrowing) return;
    state->last_narrowing[cell] = state->narrowing;
    state->trail_cells[state->trail_length] = (int32_t)cell;
    copy(state->trail_options + state->trail_length++ * words, state->options + cell * words, words);
}

INLINE int64_t spread_queue(State *state, int64_t waiting, int64_t words) {
    const int64_t links = state->links, size = state->queue_size;
    int64_t first = 0, last = waiting, conflict = NO_CONFLICT;
    for (; waiting; waiting--) {
        const int64_t cell = state->queue[first];
        first = first + 1 < size ? first + 1 : 0;
        state->is_queued[cell] = 0;
        /* After a conflict, the queue is only emptied. */
        if (conflict != NO_CONFLICT) continue;
        const Word *allowed = supports_of(state, state->options + cell * words, words);
        for (int64_t link = 0; link < links; link++, allowed += words) {
            const int64_t other = state->beyond[cell * links + link];
            Word *held = state->options + other * words, lost = 0, left = 0;
            for (int64_t at = 0; at < words; at++) lost |= held[at] & ~allowed[at];
            if (!lost) continue;
            for (int64_t at = 0; at < words; at++) left |= held[at] & allowed[at];
            if (!left) {
                conflict = other;
                break;
            }
            remember(state, other, words);
            for (int64_t at = 0; at < words; at++) held[at] &= allowed[at];
            if (!state->is_queued[other]) {
                state->is_queued[other] = 1;
                state->queue[last] = (int32_t)other;
                last = last + 1 < size ? last + 1 : 0;
                waiting++;
            }
        }
    }
    return conflict;
}

/* Most tile sets fit one word, for which the compiler can leave out the loops. */
static int64_t spread_any(State *state, int64_t waiting) {
    return state->words == 1 ? spread_queue(state, waiting, 1) : spread_queue(state, waiting, state->words);
}

/* Narrows the neighbors of the first cells of the queue, and theirs in turn. Returns the cell of a conflict. */
EXPORT int64_t spread(State *state, int64_t waiting) {
    state->narrowing++;
    return spread_any(state, waiting);
}

/* Takes back every change since the trail was this long. */
EXPORT void undo(State *state, int64_t length) {
    const int64_t words = state->words;
    while (state->trail_length > length) {
        const int64_t entry = --state->trail_length;
        copy(state->options + state->trail_cells[entry] * words, state->trail_options + entry * words, words);
    }
}

/* Choices */

enum { TWISTER_WORDS = 624, TWISTER_SHIFT = 397 };

/* The next number of the Mersenne Twister of Matsumoto and Nishimura (1998). */
static uint32_t next_number(uint32_t *twister) {
    uint32_t *used = twister + TWISTER_WORDS;
    if (*used == TWISTER_WORDS) {
        for (int at = 0; at < TWISTER_WORDS; at++) {
            const uint32_t joined = (twister[at] & 0x80000000u) | (twister[(at + 1) % TWISTER_WORDS] & 0x7FFFFFFFu);
            twister[at] = twister[(at + TWISTER_SHIFT) % TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DFu;
        }
        *used = 0;
    }
    uint32_t number = twister[(*used)++];
    number ^= number >> 11;
    number ^= number << 7 & 0x9D2C5680u;
    number ^= number << 15 & 0xEFC60000u;
    return number ^ number >> 18;
}

/* A number from 0 up to 1, of 53 random bits. */
static double next_fraction(uint32_t *twister) {
    const int64_t high = next_number(twister) >> 5, low = next_number(twister) >> 6;
    return (double)(high << 26 | low) / 9007199254740992.0;
}

/* Draws a variant of a set by weight. Sums run from the highest variant down, to round as they do in Python. */
static int64_t choose(State *state, const Word *held) {
    double total = 0;
    int64_t variant = 0;
    for (int64_t at = state->words - 1; at >= 0; at--) {
        for (Word left = held[at]; left; left ^= (Word)1 << variant % 64) {
            variant = 64 * at + highest_bit(left);
            state->running_sums[variant] = total += state->chances[variant];
        }
    }
    const double ticket = next_fraction(state->twister) * total;
    for (int64_t at = state->words - 1; at >= 0; at--) {
        for (Word left = held[at]; left; left ^= (Word)1 << variant % 64) {
            variant = 64 * at + highest_bit(left);
            if (ticket < state->running_sums[variant]) return variant;
        }
    }
    return variant;
}

/* Decides the undecided cells from the front on, until a choice meets a conflict. Returns how many it chose.
 * The trail is left with the changes of the last choice alone. */
EXPORT int64_t scan(State *state, int64_t most_steps) {
    const int64_t words = state->words;
    int64_t steps = 0;
    state->conflict = NO_CONFLICT;
    for (; steps < most_steps && state->conflict == NO_CONFLICT; steps++) {
        while (state->front < state->cells && is_decided(state->options + state->front * words, words)) state->front++;
        if (state->front == state->cells) break;
        Word *held = state->options + state->front * words;
        state->choice = choose(state, held);
        state->trail_length = 0;
        state->narrowing++;
        remember(state, state->front, words);
        for (int64_t at = 0; at < words; at++) held[at] &= (Word)(at == state->choice / 64) << state->choice % 64;
        state->queue[0] = (int32_t)state->front;
        state->conflict = spread_any(state, 1);
    }
    return steps;
}

/* Results */

/* How many are decided of the cells that lie `stride` apart. */
EXPORT int64_t count_decided(const State *state, int64_t stride) {
    int64_t decided = 0;
    for (int64_t cell = 0; cell < state->cells; cell += stride) {
        decided += is_decided(state->options + cell * state->words, state->words);
    }
    return decided;
}

/* Writes the variant of each cell, or NO_TILE where that is not decided. */
EXPORT void list_variants(const State *state, int64_t *variants) {
    for (int64_t cell = 0; cell < state->cells; cell++) {
        const Word *held = state->options + cell * state->words;
        variants[cell] = NO_TILE;
        for (int64_t at = 0; at < state->words; at++) {
            if (held[at] && is_decided(held, state->words)) variants[cell] = 64 * at + highest_bit(held[at]);
        }
    }
}
