/* terms IMAGE STREAM CODEC: prints, as JSON, what the packer's estimates for that stream start
 * from. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/estimate/survey.h"
#include "host/util/failure.h"
#include "host/util/file.h"

int main(int argc, char **argv)
{
    struct file image = {0}, stream = {0};

    if (argc != 4)
        errx(EXIT_USAGE, "usage: terms IMAGE STREAM CODEC");
    if (!file_read(&image, argv[1]) || !file_read(&stream, argv[2]))
        errx(EXIT_FAILURE, "%s", failure_text());

    struct survey survey = survey_image(image.content);
    struct terms terms = survey_terms(&survey, stream.content.size,
                                      survey_stored_size(&survey, argv[3], stream.content));

    printf("{\"yardstick\": %zu, \"terms\": [", survey_yardstick(image.content));
    for (size_t i = 0; i < TERMS; i++)
        printf("%s%zu", i ? ", " : "", terms.count[i]);
    puts("]}");
    survey_free(&survey);
    file_close(&stream);
    file_close(&image);
    return EXIT_SUCCESS;
}
