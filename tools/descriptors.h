/* Descriptors in words, as lines of text. */
#ifndef TOOLS_DESCRIPTORS_H
#define TOOLS_DESCRIPTORS_H

#include "isa/descriptor.h"
#include "sim/gpu.h"
#include "util/text.h"

void buffer_descriptor_print(const struct gpu *gpu, const uint32_t *words, struct text *text);
void image_descriptor_print(const struct gpu *gpu, const uint32_t *words, struct text *text);
void sampler_descriptor_print(const uint32_t *words, struct text *text);

/* Such as "8_8_8_8" or "BC1", and "unorm". Neither ends its line. */
void data_format_print(struct element_format format, struct text *text);
const char *number_format_name(struct element_format format);

#endif
