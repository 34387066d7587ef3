/* BUFFER and IMAGE: their sizes and first contents. */
#include "driver/scene/parser.h"
#include "util/image.h"

enum { MAX_LEVELS = 15, MAX_SAMPLES = 64 };

/* Reads numbers up to END or, in a file of their own, to the end. Returns how many elements. */
static uint64_t parse_values(struct reader *in, struct scene_buffer *buffer, bool has_end)
{
    ARRAY(uint8_t) bytes = {0};
    uint32_t line = in->line, per_element = buffer->type->values.count;
    uint64_t count = 0, offset = 0;
    for (; has_end ? reader_in_block(in, "DATA", line) : reader_next_line(in); count++) {
        const struct scalar *scalar = data_type_value(buffer->type, count, &offset);
        if (offset + buffer->type->size >= MAX_SCENE_BYTES)
            return reader_fail(in, "buffer '%s' is over 2 GiB", buffer->name);
        bytes.count = offset + buffer->type->size;
        array_reserve(in->arena, &bytes, bytes.count);
        scalar_store(scalar, bytes.items + offset, read_scalar(in, scalar));
    }
    if (count % per_element)
        reader_fail(in, "%s has %u values, and the last element of '%s' has only %u",
                    buffer->type->name, per_element, buffer->name, (uint32_t)(count % per_element));
    buffer->initial = (struct bytes){bytes.items, bytes.count};
    return count / per_element;
}

static uint8_t *allocate_initial(struct parser *parser, struct scene_buffer *buffer)
{
    uint8_t *bytes = arena_alloc(parser->arena, buffer_size(buffer));
    buffer->initial = (struct bytes){bytes, buffer_size(buffer)};
    return bytes;
}

static void parse_fill(struct parser *parser, struct scene_buffer *buffer)
{
    const struct data_type *type = buffer->type;
    const struct reader at_value = *parser->in;
    uint8_t *element = arena_alloc(parser->arena, type->size);
    uint64_t all_bits = 0;
    array_foreach (scalar, &type->values) {
        *parser->in = at_value; /* a struct's members each read it in their own way */
        uint64_t bits = read_scalar(parser->in, scalar);
        if (parser->in->failed)
            return;
        scalar_store(scalar, element, bits);
        all_bits |= bits;
    }
    if (!all_bits)
        return;
    uint8_t *bytes = allocate_initial(parser, buffer);
    for (uint64_t i = 0; i < buffer->count; i++)
        memcpy(bytes + i * type->size, element, type->size);
}

static void parse_series(struct parser *parser, struct scene_buffer *buffer)
{
    struct scalar wide = {buffer->type->values.items->kind, 0, 64};
    bool is_float = scalar_is_float(&wide);
    uint64_t value = read_scalar(parser->in, &wide);
    read_word(parser->in, "INC_BY");
    uint64_t step = read_scalar(parser->in, &wide);

    uint8_t *bytes = allocate_initial(parser, buffer);
    for (uint64_t i = 0, offset = 0; i < buffer->count * buffer->type->values.count; i++) {
        const struct scalar *scalar = data_type_value(buffer->type, i, &offset);
        if (scalar_is_float(scalar) != is_float) {
            reader_fail(parser->in, "a series cannot fill both integers and floats");
            return;
        }
        scalar_store(scalar, bytes + offset,
                     is_float ? scalar_float_bits(scalar, f64_from_bits(value)) : value);
        value = is_float ? f64_bits(f64_from_bits(value) + f64_from_bits(step)) : value + step;
    }
}

static bool read_text_values(struct parser *parser, struct scene_buffer *buffer, const char *path)
{
    struct reader file = {parser->arena, path, .line = 1, .error = parser->in->error};
    file.next = file_read_text(parser->arena, path, file.error);
    if (file.next)
        parse_values(&file, buffer, false);
    return file.next && !file.failed;
}

static bool read_png(struct parser *parser, struct scene_buffer *buffer, const char *path)
{
    const struct data_type *type = buffer->type;
    struct image image;
    if (!image_read_png(parser->arena, path, &image, parser->in->error))
        return false;
    if (type->channels[0].bits != 8)
        return fail(parser->in->error, STATUS_BAD_INPUT, "a PNG needs an 8-bit format, not %s",
                    type->name);

    buffer_set_extent(buffer, image.width, image.height, 1);
    uint8_t *bytes = allocate_initial(parser, buffer);
    for (uint64_t i = 0; i < buffer->count * TEXEL_CHANNELS; i++) {
        scalar_store(&type->channels[i % TEXEL_CHANNELS], bytes + i / TEXEL_CHANNELS * type->size,
                     image.pixels[i]);
    }
    return true;
}

/* The file gives the buffer its size, unless it has a larger one. */
static void parse_file(struct parser *parser, struct scene_buffer *buffer)
{
    enum { FILE_PNG, FILE_BINARY, FILE_TEXT };
    static const struct keyword kinds[] = {
        {"PNG", FILE_PNG}, {"BINARY", FILE_BINARY}, {"TEXT", FILE_TEXT}, {0}};

    uint32_t kind = FILE_PNG;
    read_optional_keyword(parser->in, kinds, &kind);
    const char *path = parse_path(parser);
    if (parser->in->failed)
        return;
    bool read;
    if (kind == FILE_PNG)
        read = read_png(parser, buffer, path);
    else if (kind == FILE_TEXT)
        read = read_text_values(parser, buffer, path);
    else
        read = file_read(parser->arena, path, &buffer->initial, parser->in->error);
    if (!read)
        parser_adopt_error(parser);
    else if (!buffer->width)
        buffer->count = MAX(buffer->count, divide_up(buffer->initial.size, buffer->type->size));
}

static void parse_data(struct parser *parser, struct scene_buffer *buffer)
{
    uint64_t count = parse_values(parser->in, buffer, true);
    if (buffer->count && count != buffer->count)
        reader_fail(parser->in, "'%s' has %u elements, but its DATA has %u", buffer->name,
                    (uint32_t)buffer->count, (uint32_t)count);
    buffer->count = count;
}

static void parse_initializer(struct parser *parser, struct scene_buffer *buffer)
{
    struct reader *in = parser->in;
    if (!parser_check_size(parser))
        return;
    if (read_optional(in, "DATA"))
        parse_data(parser, buffer);
    else if (read_optional(in, "FILE"))
        parse_file(parser, buffer);
    else if (buffer->count && read_optional(in, "FILL"))
        parse_fill(parser, buffer);
    else if (buffer->count && read_optional(in, "SERIES_FROM"))
        parse_series(parser, buffer);
    else if (!reader_at_line_end(in))
        reader_expected(in, buffer->count ? "DATA, FILL, SERIES_FROM or FILE"
                                          : "DATA, SIZE, WIDTH or FILE");
}

/* Takes one of the properties that come before the initialiser, if one is next. */
static bool parse_property(struct reader *in, struct scene_buffer *buffer)
{
    static const struct keyword dimensions[] = {
        {"DIM_1D", IMAGE_1D}, {"DIM_2D", IMAGE_2D}, {"DIM_3D", IMAGE_3D}, {0}};

    uint32_t width = MAX(buffer->width, 1), height = MAX(buffer->height, 1);
    uint32_t depth = MAX(buffer->depth, 1), image_type = 0;
    if (!buffer->width && read_optional(in, "SIZE"))
        buffer->count = read_u32(in, 1, UINT32_MAX);
    else if (read_optional(in, "WIDTH"))
        buffer_set_extent(buffer, read_u32(in, 1, MAX_IMAGE_SIZE), height, depth);
    else if (read_optional(in, "HEIGHT"))
        buffer_set_extent(buffer, width, read_u32(in, 1, MAX_IMAGE_SIZE), depth);
    else if (read_optional(in, "DEPTH"))
        buffer_set_extent(buffer, width, height, read_u32(in, 1, MAX_IMAGE_DEPTH));
    else if (read_optional(in, "MIP_LEVELS"))
        buffer->levels = read_u32(in, 1, MAX_LEVELS);
    else if (read_optional_keyword(in, dimensions, &image_type))
        buffer->image_type = image_type;
    else if (!read_optional(in, "SAMPLES"))
        return false;
    else if (read_u32(in, 1, MAX_SAMPLES) > 1)
        reader_refuse(in, "multisampling is not supported (SAMPLES)");
    return true;
}

/* Returns NULL after a mistake. */
static struct scene_buffer *parse_declaration(struct parser *parser)
{
    static const struct keyword kinds[] = {{"DATA_TYPE", false}, {"FORMAT", true}, {0}};

    const char *name = read_name(parser->in, "a name");
    bool is_format = read_keyword(parser->in, kinds);
    const struct data_type *type = is_format ? parse_format(parser) : parse_data_type(parser);
    if (!type)
        return NULL;

    struct scene_buffer *buffer = scene_add_buffer(parser->arena, parser->scene, name, type);
    parser_declare(parser, NAME_BUFFER, name, buffer);
    while (parse_property(parser->in, buffer))
        continue;
    parse_initializer(parser, buffer);
    parser_check_size(parser);
    return buffer;
}

void parse_buffer(struct parser *parser)
{
    parse_declaration(parser);
}

void parse_image(struct parser *parser)
{
    const struct scene_buffer *image = parse_declaration(parser);
    if (image && !image->width)
        reader_fail(parser->in, "image '%s' needs a WIDTH", image->name);
    else if (image && ((image->image_type == IMAGE_1D && image->height > 1) ||
                       (image->image_type != IMAGE_3D && image->depth > 1)))
        reader_fail(parser->in, "image '%s' has more sizes than dimensions", image->name);
}
