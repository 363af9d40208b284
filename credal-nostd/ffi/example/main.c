// Classifies the samples in samples.txt, and prints each decision. A sample is a number for each
// channel, with spaces or line breaks between; a line with a `-` alone is a gap.

#include "model.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(credal_status status) {
    if (status != CREDAL_OK) {
        fprintf(stderr, "%s\n", credal_status_text(status));
        exit(1);
    }
}

int main(void) {
    static uint32_t memory[(MODEL_CLASSIFIER_BYTES + 3) / 4];
    credal_classifier *classifier;
    check(credal_classifier_init(&model, memory, sizeof memory, &classifier));

    // In place of a sensor.
    FILE *samples = fopen("samples.txt", "r");
    if (samples == NULL) {
        perror("samples.txt");
        return 1;
    }
    int16_t sample[MODEL_CHANNELS];
    size_t filled = 0;
    char word[32];
    while (fscanf(samples, "%31s", word) == 1) {
        if (strcmp(word, "-") == 0) {
            check(credal_classifier_reset(classifier));
            continue;
        }
        check(credal_classifier_scale(classifier, filled, strtof(word, NULL), &sample[filled]));
        if (++filled < MODEL_CHANNELS) {
            continue;
        }
        filled = 0;

        credal_decision decision;
        check(credal_classifier_push(classifier, sample, MODEL_CHANNELS, &decision));
        if (decision.verdict != CREDAL_PENDING) {
            printf("%s %" PRIu32 " %" PRIu32 " %" PRIu32 " %s\n", credal_verdict_name(decision.verdict),
                   decision.eu, decision.au_upper, decision.novelty, model_labels[decision.best_class]);
        }
    }
    return 0;
}
