#include <endian.h>
#include <libdeflate.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include "host/container/fit/fit.h"

/* libmd's functions for each algorithm differ only in their names. */
#define APPEND_DIGEST(ALGORITHM, context_type, data, value)                                        \
    do {                                                                                           \
        context_type context;                                                                      \
        ALGORITHM##Init(&context);                                                                 \
        ALGORITHM##Update(&context, (data).data, (data).size);                                     \
        ALGORITHM##Final(bytes_extend(value, ALGORITHM##_DIGEST_LENGTH), &context);                \
    } while (0)

bool fit_hash(const void *tree, int node, struct span data, struct bytes *value)
{
    if (fit_has_string(tree, node, "algo", "crc32")) {
        uint32_t crc = htobe32(libdeflate_crc32(0, data.data, data.size));

        bytes_append(value, &crc, sizeof crc);
    } else if (fit_has_string(tree, node, "algo", "md5")) {
        APPEND_DIGEST(MD5, MD5_CTX, data, value);
    } else if (fit_has_string(tree, node, "algo", "sha1")) {
        APPEND_DIGEST(SHA1, SHA1_CTX, data, value);
    } else if (fit_has_string(tree, node, "algo", "sha256")) {
        APPEND_DIGEST(SHA256, SHA2_CTX, data, value);
    } else if (fit_has_string(tree, node, "algo", "sha384")) {
        APPEND_DIGEST(SHA384, SHA2_CTX, data, value);
    } else if (fit_has_string(tree, node, "algo", "sha512")) {
        APPEND_DIGEST(SHA512, SHA2_CTX, data, value);
    } else {
        return false;
    }
    return true;
}
