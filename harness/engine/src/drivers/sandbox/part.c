/* One file of the project that `mcpeval bench` compiles. It counts the distinct words of a text. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct word {
    char text[32];
    unsigned count;
    struct word *next;
};

static struct word *table[64 + PART];
static const size_t buckets = sizeof table / sizeof *table;

static size_t bucket(const char *text) {
    uint32_t sum = PART;
    while (*text) sum = sum * 31 + (unsigned char)*text++;
    return sum % buckets;
}

static void count(const char *text) {
    struct word **place = &table[bucket(text)];
    while (*place && strcmp((*place)->text, text)) place = &(*place)->next;
    if (!*place) {
        if (!(*place = calloc(1, sizeof **place))) abort();
        snprintf((*place)->text, sizeof (*place)->text, "%s", text);
    }
    (*place)->count++;
}

static void read_words(const char *text) {
    while (*text) {
        char word[32];
        size_t length = 0;
        for (; isalpha((unsigned char)*text); text++)
            if (length < sizeof word - 1) word[length++] = tolower((unsigned char)*text);
        word[length] = 0;
        if (length) count(word);
        else text++;
    }
}

int partPART(void) {
    unsigned distinct = 0, all = 0;
    read_words("The parcel was late, and the box was wet.");
    for (size_t at = 0; at < buckets; at++)
        for (struct word *word = table[at]; word; word = word->next) {
            distinct++;
            all += word->count;
        }
    return distinct == 7 && all == 9;
}
