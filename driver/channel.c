#include "driver/channel.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "compiler/glsl/tokens.h"

enum { MAX_BUFFERS = 32 };

struct loader {
    struct arena *arena;
    struct settings *settings;
    struct shader_passes *passes;
    struct path_list *files;
    struct error *error;
};

static bool apply_word(struct channel *channel, const char *word)
{
    static const struct {
        const char *word;
        enum channel_filter filter;
        enum channel_wrap wrap;
        bool keeps_rows;
    } words[] = {
        {"nearest", CHANNEL_NEAREST},     {"linear", CHANNEL_LINEAR},
        {"mipmap", CHANNEL_MIPMAP},       {"LinearMipMapLinear", CHANNEL_MIPMAP},
        {"clamp", .wrap = CHANNEL_CLAMP}, {"repeat", .wrap = CHANNEL_REPEAT},
        {"noflip", .keeps_rows = true},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(word, words[i].word) != 0)
            continue;
        channel->filter = words[i].filter ? words[i].filter : channel->filter;
        channel->wrap = words[i].wrap ? words[i].wrap : channel->wrap;
        channel->keeps_rows |= words[i].keeps_rows;
        return true;
    }
    return false;
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;

    return strcmp(path, other) == 0 || (stat(path, &a) == 0 && stat(other, &b) == 0 &&
                                        a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

/* A later one takes the place of an earlier one. */
static struct channel *channel_named(struct arena *arena, struct shader_pass *pass,
                                     const char *name)
{
    if (strncmp(name, "iChannel", strlen("iChannel")) == 0)
        name += strlen("iChannel");
    array_foreach (channel, &pass->channels) {
        if (strcmp(channel->name, name) == 0)
            return channel;
    }
    array_push(arena, &pass->channels, (struct channel){name});
    return array_last(&pass->channels);
}

/* Takes "FILE[,WORD]...". */
static void set_source(struct arena *arena, struct channel *channel, const char *value,
                       const char *beside)
{
    char *path = arena_strdup(arena, value), *comma;

    while ((comma = strrchr(path, ',')) && apply_word(channel, comma + 1))
        *comma = '\0';
    if (strncmp(path, "file://", strlen("file://")) == 0)
        path += strlen("file://");
    channel->built_in = built_in_texture_named(path);
    channel->path = beside && !channel->built_in && strcmp(path, "self") != 0
                        ? path_beside(arena, beside, path)
                        : path;
}

static const char *source_text(const struct shader_pass *pass)
{
    const struct input *input = &pass->input;
    const bool is_glsl = input->kind == INPUT_SOURCE && input->source.language == LANGUAGE_GLSL;

    return is_glsl ? (const char *)input->source.code.data : "";
}

/* #iChannel0 "FILE", or a property of it such as #iChannel0::WrapMode "Clamp". */
static bool read_directive(const struct loader *loader, struct shader_pass *pass,
                           struct token *hash)
{
    struct token *open = hash + (token_is(hash + 2, ":") ? 5 : 2), *end = hash + 1;

    while (!end->starts_line)
        end++;
    const char *value = open == end - 1 && *open->text == '"' && open->text[1]
                            ? arena_strndup(loader->arena, open->text + 1, strlen(open->text) - 2)
                            : NULL;
    struct channel *channel = channel_named(loader->arena, pass, hash[1].text);
    if (value && open == hash + 2) {
        set_source(loader->arena, channel, value, pass->input.path);
        return true;
    }
    return (value && apply_word(channel, value)) ||
           fail(loader->error, STATUS_BAD_INPUT,
                "%s: '%s' names neither a file nor a known filter or wrap mode", pass->input.path,
                tokens_join(loader->arena, hash + 1, end));
}

static bool read_directives(const struct loader *loader, struct shader_pass *pass)
{
    const char *text = source_text(pass);
    const struct tokens tokens =
        tokens_read(loader->arena, strstr(text, "#iChannel") ? text : "", false);

    array_foreach (token, &tokens) {
        if (token->starts_line && token_is(token, "#") &&
            strncmp(token[1].text, "iChannel", strlen("iChannel")) == 0 &&
            !read_directive(loader, pass, token))
            return false;
    }
    return true;
}

/* "[SHADER:]CHANNEL=...". One that names no shader is for all, but in a buffer it gives way to what
 * that says itself. */
static void read_options(const struct loader *loader, struct shader_pass *pass, bool for_all)
{
    const struct option_values *options = &loader->settings->channels;

    for (uint32_t i = 0; i < options->count; i++) {
        char *value = arena_strdup(loader->arena, options->items[i]), *shader = strsep(&value, "=");
        char *colon = strrchr(shader, ':');
        if (colon)
            *colon = '\0';
        if (for_all ? colon != NULL : !colon || !is_same_file(shader, pass->input.path))
            continue;
        struct channel *channel = channel_named(loader->arena, pass, colon ? colon + 1 : shader);
        *channel = (struct channel){channel->name};
        set_source(loader->arena, channel, value, NULL);
    }
}

static bool read_pass(const struct loader *loader, struct shader_pass *pass);

static const struct shader_pass *find_buffer(const struct loader *loader, const char *path)
{
    struct shader_passes *passes = loader->passes;

    array_foreach (buffer, &passes->buffers) {
        if (is_same_file((*buffer)->input.path, path))
            return *buffer;
    }
    if (passes->buffers.count == MAX_BUFFERS) {
        fail(loader->error, STATUS_BAD_INPUT, "there are over %d buffers", MAX_BUFFERS);
        return NULL;
    }
    struct shader_pass *pass = arena_new(loader->arena, struct shader_pass);
    struct input *input = &pass->input;
    if (is_same_file(path, passes->image.input.path))
        *input = passes->image.input;
    else if (!input_read(loader->arena, path, loader->settings, input, loader->error))
        return NULL;
    if (input->kind != INPUT_SOURCE ||
        (!input->source.any_stage && input->source.stage != STAGE_FRAGMENT)) {
        fail(loader->error, STATUS_BAD_INPUT, "%s is not the source of a fragment shader", path);
        return NULL;
    }
    array_foreach (file, &input->other_files)
        array_push(loader->arena, loader->files, *file);
    input->source.use = SOURCE_BUFFER;
    array_push(loader->arena, &passes->buffers, pass);
    return read_pass(loader, pass) ? pass : NULL;
}

/* Whether it can read the channel, as far as its text tells. */
static bool may_sample(struct arena *arena, const struct shader_pass *pass, const char *name)
{
    const char *text = source_text(pass);
    const bool is_number = !name[strspn(name, "0123456789")];

    if (!is_number || !strstr(text, "mainImage"))
        return true;
    const struct tokens tokens = tokens_read(arena, text, false);
    return tokens_find(&tokens, arena_printf(arena, "iChannel%s", name)) ||
           tokens_find(&tokens, "iChannelResolution");
}

static bool load_channel(const struct loader *loader, const struct shader_pass *pass,
                         struct channel *channel)
{
    if (!channel->path || channel->built_in)
        return true;
    const char *path = strcmp(channel->path, "self") == 0 ? pass->input.path : channel->path;
    if (path != pass->input.path)
        array_push(loader->arena, loader->files, path);
    if (path != pass->input.path && !input_has_source_name(path))
        return image_read(loader->arena, path, &channel->picture, loader->error);
    if (channel->filter == CHANNEL_MIPMAP)
        return fail(loader->error, STATUS_UNSUPPORTED, "%s: mipmaps of a buffer are not supported",
                    path);
    const struct shader_pass *buffer = find_buffer(loader, path);
    if (may_sample(loader->arena, pass, channel->name))
        channel->buffer = buffer;
    return buffer;
}

static bool read_pass(const struct loader *loader, struct shader_pass *pass)
{
    const bool is_image = pass == &loader->passes->image;

    if (!is_image)
        read_options(loader, pass, true);
    if (!read_directives(loader, pass))
        return false;
    if (is_image)
        read_options(loader, pass, true);
    read_options(loader, pass, false);
    array_foreach (channel, &pass->channels) {
        if (!load_channel(loader, pass, channel))
            return fail_in(loader->error, "channel %s", channel->name);
        const unsigned long number = strtoul(channel->name, NULL, 10);
        if (channel->built_in == TEXTURE_VOLUME && number < SHADERTOY_CHANNELS)
            pass->input.source.volume_channels |= 1U << number;
    }
    return true;
}

static int compare_names(const void *left, const void *right)
{
    const struct shader_pass *const *a = left, *const *b = right;
    return strverscmp((*a)->input.path, (*b)->input.path);
}

static int compare_orders(const void *left, const void *right)
{
    const struct shader_pass *const *a = left, *const *b = right;
    return (*a)->order != (*b)->order ? (int)(*a)->order - (int)(*b)->order : compare_names(a, b);
}

/* Without feedback, a buffer runs after all that it reads. With it, they run in the order of their
 * names, as Shadertoy's A to D do. */
static void order_buffers(struct shader_passes *passes)
{
    for (uint32_t round = 0; round < passes->buffers.count; round++) {
        array_foreach (buffer, &passes->buffers) {
            array_foreach (channel, &(*buffer)->channels) {
                if (channel->buffer)
                    (*buffer)->order = MAX((*buffer)->order, channel->buffer->order + 1);
            }
            passes->has_feedback |= (*buffer)->order >= passes->buffers.count;
        }
    }
    if (passes->buffers.count)
        qsort(passes->buffers.items, passes->buffers.count, sizeof(struct shader_pass *),
              passes->has_feedback ? compare_names : compare_orders);
    for (uint32_t i = 0; i < passes->buffers.count; i++)
        passes->buffers.items[i]->order = i;
}

struct shader_passes *passes_read(struct arena *arena, struct input *image,
                                  struct settings *settings, struct error *error)
{
    struct shader_passes *passes = arena_new(arena, struct shader_passes);
    struct path_list files = {0};
    const struct loader loader = {arena, settings, passes, &files, error};

    *passes = (struct shader_passes){{*image, MAX_BUFFERS}, .frames = settings->frames};
    if (!read_pass(&loader, &passes->image))
        return NULL;
    order_buffers(passes);
    image->source.volume_channels = passes->image.input.source.volume_channels;
    array_foreach (file, &files)
        array_push(arena, &image->other_files, *file);
    return passes;
}
