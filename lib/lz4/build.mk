# The decoder needs no library. This file makes lz4 a codec.
