/*
 * Where a PE loader puts an image with the EFI entry. All but the file's first PE_HEADERS_SIZE
 * bytes is one section. Loaders need not load the headers, so it starts with a copy of ours.
 */
#ifndef LIB_IMAGE_PE_H
#define LIB_IMAGE_PE_H

enum {
    PE_HEADERS_SIZE = 512,  /* also the unit of the file's size */
    PE_SECTION_ADDR = 4096, /* from the image's base; also the unit of its size in memory */
};

#endif
