/* libm's logarithms differ in their last bit from host to host, and a stream must not. */
#ifndef HOST_CODEC_DENSE_LOGARITHM_H
#define HOST_CODEC_DENSE_LOGARITHM_H

#include <math.h>

/* Of a positive number, to within 1e-7. It uses only operations that IEEE 754 defines exactly. */
static inline double log2_of(double number)
{
    int exponent;
    double fraction = frexp(number, &exponent) * M_SQRT2; /* within a factor of sqrt(2) of 1 */
    double z = (fraction - 1) / (fraction + 1);
    double square = z * z;

    /* ln(fraction) = 2 artanh(z), and |z| is below 0.18. */
    return exponent - 0.5 +
           2 / M_LN2 * z * (1 + square * (1.0 / 3 + square * (1.0 / 5 + square / 7)));
}

static inline float log2_of_float(float number)
{
    return (float)log2_of(number);
}

#endif
